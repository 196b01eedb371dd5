package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// status fails the run unless every request is Available, so that no early error passes for speed.
func (b *bench) status(args ...string) {
	check(exec.CommandContext(b.ctx, fixture.Path("bin", "kubectl-opreq"), append([]string{"status"}, args...)...).
		Run())
}

// alternate returns the median times of two jobs, run in turn so that both meet the same conditions.
func alternate(first, second func()) (time.Duration, time.Duration) {
	var times [2][]time.Duration
	for range 5 {
		for i, job := range []func(){first, second} {
			started := time.Now()
			job()
			times[i] = append(times[i], time.Since(started))
		}
	}
	return percentile(times[0], 50), percentile(times[1], 50)
}

func (b *bench) pluginCalls() int {
	proxy := must(testbed.NewProxy(b.cluster.Config))
	defer proxy.Close()
	b.status("-A", "--kubeconfig", must(b.cluster.WriteKubeconfig(proxy.Config, "default")))
	return len(proxy.Calls())
}

func (b *bench) pluginTime() (plugin, listing time.Duration) {
	log.Print("Timing the plugin")
	type list struct {
		kind     schema.GroupVersionKind
		selector string
	}
	// Every namespace has resources of the tenant, so all workloads are read.
	wanted := []list{
		{kind: view.RequestKind}, {kind: view.RegistryKind}, {kind: view.ConfigKind},
		{kind: view.SubscriptionKind}, {kind: view.InstallPlanKind}, {view.CSVKind, "!olm.copiedFrom"},
		{kind: view.OperatorGroupKind}, {kind: view.CatalogKind},
		{kind: view.DeploymentKind}, {kind: view.StatefulSetKind}, {kind: view.PodKind},
	}
	for _, name := range operandKinds {
		wanted = append(wanted, list{kind: schema.FromAPIVersionAndKind(operandAPI, name)})
	}
	return alternate(func() { b.status("-A", "--kubeconfig", b.cluster.Kubeconfig) }, func() {
		var lists errgroup.Group
		for _, l := range wanted {
			object := &fixture.Object{}
			object.SetGroupVersionKind(l.kind)
			lists.Go(func() error {
				_, err := b.cluster.Resource(object).List(b.ctx, metav1.ListOptions{LabelSelector: l.selector})
				return err
			})
		}
		check(lists.Wait())
	})
}

func (b *bench) dumpTimes() (one, tenfold time.Duration) {
	log.Print("Timing the plugin on files")
	write := func(copies int) string {
		var objects fixture.Objects
		for n := range copies {
			namespace := operatorNamespace + strconv.Itoa(n)
			objects = objects.With(operators(namespace, operatorsPerRequest))
			for i := range small {
				objects = append(objects, request(n*small+i, namespace, operatorsPerRequest)...)
			}
		}
		file := filepath.Join(b.cluster.Folder, strconv.Itoa(copies)+".yaml")
		check(os.WriteFile(file, objects.YAML(), 0o600))
		return file
	}
	smallFile := write(1)
	largeFile := write(10)
	return alternate(func() { b.status("-f", smallFile) }, func() { b.status("-f", largeFile) })
}

// checkTimes applies a registry and all its requests again. They share their operators, and each drops one.
func (b *bench) checkTimes() (one, tenfold time.Duration) {
	log.Print("Timing check")
	prepare := func(requests int) func() {
		cluster, change := sharedOperators(requests)
		clusterFile := filepath.Join(b.cluster.Folder, fmt.Sprint("cluster-", requests, ".yaml"))
		changeFile := filepath.Join(b.cluster.Folder, fmt.Sprint("change-", requests, ".yaml"))
		check(os.WriteFile(clusterFile, cluster.YAML(), 0o600))
		check(os.WriteFile(changeFile, change.YAML(), 0o600))
		plugin := fixture.Path("bin", "kubectl-opreq")
		return func() {
			check(exec.CommandContext(b.ctx, plugin, "check", changeFile, "-f", clusterFile, "--complete").Run())
		}
	}
	return alternate(prepare(small), prepare(large))
}

func sharedOperators(requests int) (cluster, change fixture.Objects) {
	names := []string{"db", "queue", "login"}
	cluster = fixture.Installed(operatorNamespace, names...).Without("OperandRequest")
	change = cluster.Only("OperandRegistry")
	for i := range requests {
		name := fmt.Sprint("request-", i)
		cluster = append(cluster, fixture.Request(operatorNamespace, name, operatorNamespace, names...)...)
		change = append(change, fixture.Request(operatorNamespace, name, operatorNamespace, names[1:]...)...)
	}
	for _, operator := range names {
		records := map[string]string{}
		for i := range requests {
			records[fmt.Sprintf("%s.request-%d.%s%s", operatorNamespace, i,
				operator, odlm.ChannelAnnotationSuffix)] = "v1"
		}
		cluster.Only("Subscription/" + operator)[0].SetAnnotations(records)
		cluster = append(cluster, fixture.Offer(operatorNamespace, operator, fixture.Channel(operator, 1, ""))...)
	}
	return cluster, change
}

// roundTrips counts the calls that wait for each other, on a cluster of ten small tenants of which one has a
// crashing operator. In one more, a pod crashes three resources below a product's own.
func (b *bench) roundTrips() int {
	log.Print("Counting the plugin's round trips")
	cluster := must(testbed.StartComplete(b.ctx))
	defer func() { check(cluster.Stop()) }()
	objects := fixture.Load("crash-after-healthy").Objects
	for i := range 9 {
		objects = objects.With(fixture.Load("healthy").Objects.InNamespaces(fmt.Sprint("tenant", i)))
	}
	check(cluster.Apply(b.ctx, objects.EndingAt(time.Now().Add(-time.Hour)).With(productTenant())))
	proxy := must(testbed.NewProxy(cluster.Config))
	defer proxy.Close()
	proxy.Delay(150 * time.Millisecond)
	kubeconfig := must(cluster.WriteKubeconfig(proxy.Config, "default"))
	if output, err := exec.CommandContext(b.ctx, fixture.Path("bin", "kubectl-opreq"), "status", "-A", "--logs=false",
		"--grace=0",
		"--kubeconfig", kubeconfig).Output(); !bytes.Contains(output, []byte("CrashLooping")) ||
		!bytes.Contains(output, []byte("Pod product/data-0")) {
		check(errors.Join(fmt.Errorf("the plugin has missed a crash:\n%s", output), err))
	}
	log.Printf("  %d", proxy.RoundTrips())
	return proxy.RoundTrips()
}

// productTenant has no request, and comes from Helm.
func productTenant() fixture.Objects {
	const status = "{phase: Installing}"
	owner := fixture.Resource("product", "Suite", "main", status)
	objects := fixture.HelmOperator("product-operators", "suites").Owning().
		With(fixture.Scope("product-operators", "product"), owner)
	for _, kind := range []string{"Topology", "Pool"} {
		owner = fixture.Resource("product", kind, "main", status).OwnedBy(owner)
		objects = objects.With(owner)
	}
	return objects.With(fixture.CrashingSet("product", "data", "").OwnedBy(owner))
}
