//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

const introduction = `This is a replay. The API server, etcd, kubectl and the manager are real. OLM,
ODLM and the kubelet do not run: what they did in recorded installs is played
back faster, and the manager's waits are cut to seconds.
`

var managerFlags = []string{"--grace=3s", "--error-after=8s", "--max-hold=2s", "--report-interval=10s"}

const (
	speed           = 4
	nestedNamespace = "shop-app"
)

// faults are in the order shown. Each is the request "services" of its namespace.
var faults = []struct{ namespace, reason, story string }{
	{"billing", "OperatorGroupMissing", "The operator's namespace has no OperatorGroup"},
	{"edge", "CatalogSourceNotFound", "The catalog does not exist"},
	{"network", "InstallModeUnsupported", "The operator supports only AllNamespaces"},
	{"metrics", "InstallPlanAPIMissing", "The bundle needs an API that the cluster lacks"},
	{"search", "ImagePullFailed", "The operator's image cannot be pulled"},
	{"db", "OperandFailed", "The operator runs, and its operand has failed"},
	{nestedNamespace, "VolumeNotBound", "In a Helm tenant, the database of a nested request has no volume"},
}

type show struct {
	cluster *testbed.Cluster
	manager *testbed.Process
}

func heading(title string) { fmt.Printf("\n\n=== %s ===\n", title) }

func (s *show) play(ctx context.Context) error {
	heading("Replaying one healthy install and seven broken ones")
	broken := fixture.Trace("no-operatorgroup-then-fixed")
	repairAt := slices.IndexFunc(broken, func(e fixture.Event) bool { return e.Object.GetKind() == "OperatorGroup" })
	if err := s.breakThings(ctx, broken[:repairAt]); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{
		s.showFaults,
		func(ctx context.Context) error { return s.repair(ctx, broken[repairAt:]) },
		s.bindClaim,
		s.showOverview,
		s.startFromProduct,
		s.refuseChange,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// prepare loads the faults that were recorded as snapshots, and what the healthy install needs beforehand.
func prepare(ctx context.Context, cluster *testbed.Cluster) error {
	objects := fixture.Load("healthy").Objects.Only("OperandConfig").Patch("OperandConfig", "status: null")
	for _, name := range []string{"catalog-missing", "install-mode-unsupported", "operand-failed"} {
		objects = objects.With(fixture.Load(name).Objects.EndingAt(time.Now()))
	}
	objects = objects.With(fixture.NestedFault().EndingAt(time.Now()))
	if err := cluster.InstallOperandKindsOf(ctx, objects.With(fixture.Load("healthy").Objects)); err != nil {
		return err
	}
	return cluster.Apply(ctx, objects)
}

func (s *show) breakThings(ctx context.Context, noOperatorGroup []fixture.Event) error {
	// OLM's loop of five-minute timeouts adds nothing to see.
	imagePull := fixture.Trace("image-pull-loop")
	cutOff := imagePull[0].At.Add(2 * time.Minute)
	imagePull = slices.DeleteFunc(imagePull, func(e fixture.Event) bool { return e.At.After(cutOff) })
	replays, ctx := errgroup.WithContext(ctx)
	for _, trace := range [][]fixture.Event{
		fixture.Trace("healthy-install"),
		noOperatorGroup,
		fixture.Trace("installplan-api-missing"),
		imagePull,
	} {
		// The catalog is there already, and its own start is no part of any install.
		trace = slices.DeleteFunc(slices.Clone(trace), func(e fixture.Event) bool {
			return e.Object.GetKind() == "CatalogSource"
		})
		replays.Go(func() error { return s.cluster.Replay(ctx, trace, speed) })
	}
	return replays.Wait()
}

// kubectl returns the output.
// Exit status 1 is the plugin's way to say that a request is not available, or that a change would fail.
func (s *show) kubectl(ctx context.Context, args string) (string, error) {
	command := s.cluster.Kubectl(ctx, fixture.Path("bin"), strings.Fields(args)...)
	output, err := command.CombinedOutput()
	if err != nil && (!strings.HasPrefix(args, "opreq ") || command.ProcessState.ExitCode() != 1) {
		return "", fmt.Errorf("kubectl %s: %w: %s", args, err, output)
	}
	return string(output), nil
}

func (s *show) print(ctx context.Context, args string, excerpt func(string) string) error {
	output, err := s.kubectl(ctx, args)
	if excerpt != nil {
		output = excerpt(output)
	}
	fmt.Printf("\n$ kubectl %s\n%s", args, output)
	return err
}

var stalledEntry = regexp.MustCompile(
	`(?m)^    Last Transition Time:.*\n    Message:.*\n    Reason:.*\n    Status:.*\n    Type: +Stalled\n`)

func stalledAndEvents(description string) string {
	_, events, _ := strings.Cut(description, "\nEvents:")
	return "[...]\n" + stalledEntry.FindString(description) + "[...]\nEvents:" + events
}

func (s *show) showFaults(ctx context.Context) error {
	for i, fault := range faults {
		request := " operandrequest/services -n " + fault.namespace
		if _, err := s.kubectl(ctx,
			`wait --timeout=60s --for=jsonpath={.status.conditions[?(@.type=="Stalled")].reason}=`+
				fault.reason+request); err != nil {
			return err
		}
		heading(fmt.Sprintf("Fault %d: %s", i+1, fault.story))
		excerpt := stalledAndEvents
		if i == 0 {
			excerpt = nil
		}
		if err := s.print(ctx, "describe"+request, excerpt); err != nil {
			return err
		}
	}
	heading("All the Warnings")
	return s.print(ctx, "get events -A --field-selector type=Warning", nil)
}

func (s *show) repair(ctx context.Context, events []fixture.Event) error {
	heading("Fixing fault 1: someone creates the OperatorGroup")
	repairing, ctx := errgroup.WithContext(ctx)
	repairing.Go(func() error { return s.cluster.Replay(ctx, events, speed) })
	repairing.Go(func() error {
		return s.print(ctx, "wait --for=condition=Available operandrequest/services -n billing --timeout=60s", nil)
	})
	return repairing.Wait()
}

func (s *show) bindClaim(ctx context.Context) error {
	heading(fmt.Sprintf("Fixing fault %d: someone creates the storage class", len(faults)))
	if err := s.cluster.Apply(ctx, fixture.NestedRepair()); err != nil {
		return err
	}
	return s.print(ctx, "wait --for=condition=Available operandrequest/services -n "+nestedNamespace+" --timeout=60s",
		nil)
}

func (s *show) showOverview(ctx context.Context) error {
	if err := s.print(ctx, "get events -n billing", nil); err != nil {
		return err
	}
	heading("The Events of the healthy install")
	if err := s.print(ctx, "get events -n shop", nil); err != nil {
		return err
	}
	heading("The manager's log: its last tables")
	fmt.Print("\n", lastTables(s.manager.Output()))
	heading("The plugin, which needs no manager")
	return s.print(ctx, "opreq status -A --grace=3s --error-after=8s", nil)
}

// startFromProduct adds its tenant late, so that the overview is about the requests alone.
func (s *show) startFromProduct(ctx context.Context) error {
	heading("Starting from a product's own resource, which no request names")
	objects := fixture.Load("pull-fails-below-child-resource").Objects.
		Only("Suite", "Topology", "Deployment", "Pod", "Event").
		Replace(`"namespace":"shop"`, `"namespace":"suite"`).EndingAt(time.Now())
	if err := s.cluster.Apply(ctx, objects); err != nil {
		return err
	}
	if err := s.print(ctx, "get suite/main -n suite -o jsonpath-as-json={.status}", nil); err != nil {
		return err
	}
	return s.print(ctx, "opreq status suite/main -n suite --logs=false", nil)
}

func (s *show) refuseChange(ctx context.Context) error {
	heading("Checking a change before it is applied: an operand's name is misspelt")
	request := fixture.Load("healthy").Objects.Only("OperandRequest").
		Patch("OperandRequest", "status: null").Replace("login-operator", "logn-operator")
	file := filepath.Join(s.cluster.Folder, "request.yaml")
	if err := os.WriteFile(file, request.YAML(), 0o600); err != nil {
		return err
	}
	return s.print(ctx, "opreq check "+file, nil)
}

var tableStart = regexp.MustCompile(`(?m)^(\d{4}-|time=)`)

// lastTables keeps the latest table of each heading.
func lastTables(log string) string {
	var headings []string
	latest := map[string]string{}
	for _, entry := range strings.Split(tableStart.ReplaceAllString(log, "\x00$1"), "\x00") {
		if fields := strings.Fields(entry); len(fields) > 2 && !strings.HasPrefix(entry, "time=") {
			heading := fields[1] + fields[2]
			headings = append(slices.DeleteFunc(headings, func(h string) bool { return h == heading }), heading)
			latest[heading] = entry
		}
	}
	var tables []string
	for _, heading := range headings {
		tables = append(tables, latest[heading])
	}
	return strings.Join(tables, "\n")
}
