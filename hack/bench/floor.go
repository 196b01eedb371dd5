package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// The manager has this many workers for Events, and as many for conditions.
const concurrency = 4

// bareClient answers a change of one plan with the manager's writes, all prepared beforehand.
// It diagnoses nothing and watches nothing else.
type bareClient struct {
	*bench
	client  *kubernetes.Clientset
	warning corev1.Event
	// conditions holds what to store when the plan has failed, and when it has not.
	conditions map[bool][]metav1.Condition
	requests   []*odlm.Request
}

func (b *bench) newBareClient(lone bool) (stop func()) {
	config := must(b.cluster.AsManager(b.ctx))
	c := &bareClient{bench: b, client: kubernetes.NewForConfigOrDie(config), conditions: map[bool][]metav1.Condition{}}
	b.observer.mutex.Lock()
	c.warning = *b.observer.lastWarning[lone]
	b.observer.mutex.Unlock()
	applying := fixture.Installed(operatorNamespace, sharedOperator).Applying()
	for failed, objects := range map[bool]fixture.Objects{
		false: applying,
		true:  applying.PlanFailed(fmt.Sprint("failure ", time.Now().UnixMicro())),
	} {
		c.conditions[failed] = fixture.Judge(objects.Snapshot(), diagnose.DefaultOptions(), time.Now())[0].Conditions
	}
	for _, request := range b.listRequests() {
		if (request.Namespace == loneNamespace) == lone {
			c.requests = append(c.requests, request)
		}
	}
	plan := planOf(lone)
	plans := dynamic.NewForConfigOrDie(config).
		Resource(view.InstallPlanKind.GroupVersion().WithResource("installplans")).Namespace(plan.GetNamespace())
	return b.follow(must(plans.List(b.ctx, metav1.ListOptions{})).GetResourceVersion(),
		func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = "metadata.name=" + plan.GetName()
			return plans.Watch(ctx, options)
		}, func(object any) {
			if plan, ok := object.(*fixture.Object); ok {
				phase, _, _ := unstructured.NestedString(plan.Object, "status", "phase")
				c.answer(phase == "Failed")
			}
		})
}

func (c *bareClient) answer(failed bool) {
	var both sync.WaitGroup
	if failed {
		both.Go(func() { c.forEachRequest(c.warn) })
	}
	both.Go(func() { c.forEachRequest(func(request *odlm.Request) error { return c.store(request, failed) }) })
	both.Wait()
}

// A write that fails is never observed, and so fails the run.
func (c *bareClient) forEachRequest(write func(*odlm.Request) error) {
	var workers errgroup.Group
	workers.SetLimit(concurrency)
	for _, request := range c.requests {
		workers.Go(func() error { return write(request) })
	}
	if err := workers.Wait(); err != nil {
		log.Print("The bare client failed: ", err)
	}
}

func (c *bareClient) warn(request *odlm.Request) error {
	event := c.warning
	event.ObjectMeta = metav1.ObjectMeta{Name: fmt.Sprintf("%s.%x", request.Name, time.Now().UnixNano())}
	event.InvolvedObject.Namespace = request.Namespace
	event.InvolvedObject.Name = request.Name
	event.InvolvedObject.UID = request.UID
	_, err := c.client.CoreV1().Events(request.Namespace).Create(c.ctx, &event, metav1.CreateOptions{})
	return err
}

func (c *bareClient) store(request *odlm.Request, failed bool) error {
	patch, err := request.Status.Stored.Patch(request.ResourceVersion, c.conditions[failed])
	if err != nil {
		return err
	}
	var stored metav1.PartialObjectMetadata
	raw, err := c.client.RESTClient().Patch(types.JSONPatchType).
		AbsPath("/apis", odlm.GroupVersion.String(), "namespaces", request.Namespace,
			"operandrequests", request.Name, "status").
		Param("fieldManager", "opreq-status").
		SetHeader("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1").
		Body(patch).DoRaw(c.ctx)
	if err == nil {
		err = json.Unmarshal(raw, &stored)
	}
	request.ResourceVersion = stored.ResourceVersion
	return err
}

func (b *bench) floor() ([]time.Duration, stormFigures) {
	log.Print("The same again, answered by the bare client")
	defer b.newBareClient(true)()
	defer b.newBareClient(false)()
	time.Sleep(time.Second)
	return b.probes(), b.stormSeries()
}
