package diagnose_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/dump"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

type objects = fixture.Objects

// A variant is a recorded case, edited into a fault or a moment that was not recorded.
type variant struct {
	name, of string
	edit     func(objects) objects
	// prepare says what cannot be read.
	prepare func(*view.Snapshot)
	// later moves the time of judging.
	later time.Duration
	// incomplete leaves it open whether what is missing exists.
	incomplete bool
	// service is the row to look at, if not the worst.
	service string
	// want is "STATUS REASON [CULPRIT [FACT...]]".
	want string
}

func patch(selector, yaml string, args ...any) func(objects) objects {
	return func(o objects) objects { return o.Patch(selector, yaml, args...) }
}

func without(selectors ...string) func(objects) objects {
	return func(o objects) objects { return o.Without(selectors...) }
}

func with(yaml string) func(objects) objects {
	yaml = "---\n" + strings.ReplaceAll(yaml, "\t", " ")
	return func(o objects) objects { return o.With(fixture.Parse(yaml)) }
}

func both(edits ...func(objects) objects) func(objects) objects {
	return func(o objects) objects {
		for _, edit := range edits {
			o = edit(o)
		}
		return o
	}
}

func subscriptionSays(conditionType, reason, message string) func(objects) objects {
	return patch("Subscription",
		`status: {conditions: [{type: %s, status: "True", reason: %s, message: %q}]}`, conditionType, reason, message)
}

func resolverSays(message string) func(objects) objects {
	return subscriptionSays("ResolutionFailed", "ConstraintsNotSatisfiable", message)
}

func planSays(message string) func(objects) objects {
	return patch("InstallPlan",
		`status: {phase: Failed, message: null, conditions: [{type: Installed, status: "False", `+
			`reason: InstallComponentFailed, message: %q}]}`, message)
}

func containerIs(status string) func(objects) objects {
	return patch("Pod", `status: {containerStatuses: [{name: manager, %s}]}`, status)
}

func operatorFailed(member string) func(objects) objects {
	return patch("OperandRequest",
		"status: {phase: Failed, members: [{name: %s, phase: {operatorPhase: Failed}}]}", member)
}

var scaledToZero = patch("Deployment",
	"{spec: {replicas: 0}, status: {replicas: 0, readyReplicas: 0, availableReplicas: 0, updatedReplicas: 0}}")

const (
	goneNeighbour = "constraints not satisfiable: no operators found in channel x of package gone in the catalog " +
		"referenced by subscription gone, subscription gone exists"
	lacksAPI = "api-server resource not found installing PrometheusRule r: GroupVersionKind " +
		"monitoring.coreos.com/v1, Kind=PrometheusRule not found on the cluster."
	newCatalog = `{apiVersion: operators.coreos.com/v1alpha1, kind: CatalogSource, metadata: {name: new, ` +
		`namespace: olm, creationTimestamp: "2026-11-02T08:51:00Z"}, ` +
		`status: {connectionState: {lastObservedState: READY}}}`
	lastCrash = `lastState: {terminated: {exitCode: 1, reason: Error, finishedAt: "2026-12-25T11:43:03Z"}}`
	justAfter = -10*time.Minute - 10*time.Second
)

var subscriptionVariants = []variant{
	{
		name: "no Subscription for long",
		of:   "channel-not-found",
		edit: without("Subscription"),
		want: "Error SubscriptionNotFound Subscription/relay-operator",
	},
	{
		name:  "no Subscription yet",
		of:    "channel-not-found",
		edit:  without("Subscription"),
		later: -9 * time.Minute,
		want:  "Installing WaitingForSubscription",
	},
	{
		name:  "ODLM has not come yet",
		of:    "request-not-reconciled",
		later: -9 * time.Minute,
		want:  "Installing WaitingForODLM",
	},
	{
		name: "no registry named",
		of:   "healthy",
		edit: patch("OperandRequest", `spec: {requests: [{registry: "", operands: [{name: a}, {name: a}]}]}`),
		want: "Error RegistryNotFound OperandRequest/services",
	},
	{
		name:    "an earlier registry stops ODLM",
		of:      "channel-not-found",
		service: "relay-operator",
		want:    "Error RegistryNotFound OperandRegistry/absent",
		edit: both(without("Subscription"),
			patch("OperandRequest",
				`spec: {requests: [{registry: absent, operands: [{name: a}]}, {registry: common-service, `+
					`operands: [{name: relay-operator}]}]}`)),
	},
	{
		name:    "a fallback channel is no conflict",
		of:      "channel-conflict",
		service: "sso-operator-v1.1",
		want:    "Installed Succeeded",
		edit: both(without("OperandRequest/product-a"), odlmRuns,
			patch("OperandRegistry",
				`spec: {operators: [{name: sso-operator-v1.1, packageName: sso-operator, channel: v1.1, `+
					`fallbackChannels: [v1.0]}]}`)),
	},
	{
		name: "a person's Subscription holds the channel",
		of:   "healthy-existing-subscription",
		edit: both(patch("Subscription", `spec: {channel: beta}`), operatorFailed("scanner-operator")),
		want: "Error ChannelConflict Subscription/scanner-by-admin beta",
	},
	{
		name:    "private with a Subscription is served",
		of:      "three-namespaces-one-broken",
		service: "iam",
		edit:    func(o objects) objects { return o.Replace(`"public"`, `"private"`) },
		want:    "Installed Succeeded",
	},
	{
		name: "cluster mode",
		of:   "channel-not-found",
		want: "Error SubscriptionNotFound * openshift-operators",
		edit: both(without("Subscription"),
			patch("OperandRegistry",
				`spec: {operators: [{name: relay-operator, packageName: relay-operator, installMode: cluster, `+
					`sourceName: a, sourceNamespace: b}]}`)),
	},
	{
		name:  "the package server has not read a new catalog yet",
		of:    "package-only-in-excluded-catalog",
		want:  "Installing WaitingForSubscription",
		later: -8 * time.Minute,
		edit:  with(newCatalog),
	},
	{
		name: "a new catalog lacks the package too",
		of:   "package-only-in-excluded-catalog",
		want: "Error PackageNotFound",
		edit: with(newCatalog),
	},
	{
		name: "unknown package and no catalog",
		of:   "channel-not-offered",
		want: "Error PackageNotFound OperandRegistry/common-service filing-operator",
		edit: patch("OperandRegistry", `spec: {operators: [{name: filing-operator, packageName: filling-operator}]}`),
	},
	{
		name: "channels on offer",
		of:   "channel-not-found",
		want: "Error ChannelNotFound Subscription/relay-operator stable-v3",
		edit: with(
			`{apiVersion: packages.operators.coreos.com/v1, kind: PackageManifest,
			    metadata: {name: relay-operator, namespace: mail},
			status: {catalogSource: example-operators, catalogSourceNamespace: openshift-marketplace,
			    channels: [{name: stable-v3}]}}`),
	},
	{
		name: "the channel was fixed since",
		of:   "neighbour-subscription-broken",
		edit: patch("Subscription/loader", `spec: {channel: stable}`),
		want: "Installing Resolving",
	},
	{
		name:  "resolving for too long",
		of:    "channel-not-found",
		edit:  patch("Subscription", `status: {conditions: null}`),
		later: time.Hour,
		want:  "Error Resolving Subscription/relay-operator",
	},
	{
		name: "unpacking",
		of:   "bundle-unpacking",
		edit: subscriptionSays("BundleUnpacking", "UnpackingInProgress", ""),
		want: "Installing BundleUnpacking",
	},
	{
		name: "words that we do not know",
		of:   "channel-not-found",
		edit: resolverSays("the moon is full"),
		want: "Error ResolutionFailed Subscription/relay-operator moon",
	},
	{
		name: "a 100 KB message with escapes",
		of:   "channel-not-found",
		edit: resolverSays(strings.Repeat("\x1b[2J\u202e", 15000)),
		want: `Error ResolutionFailed * \x1b[2J`,
	},
	{
		name: "a missing API dependency",
		of:   "dependency-missing",
		want: "Error DependencyNotFound * Quorum",
		edit: resolverSays("constraints not satisfiable: subscription topic-operator exists, " +
			"bundle topic-operator.v1.0.0 requires an operator providing an API with group: q.example.com, " +
			"version: v1, kind: Quorum"),
	},
	{
		name: "a dependency that exists but conflicts",
		of:   "dependency-missing",
		want: "Error ResolutionFailed",
		edit: resolverSays("constraints not satisfiable: bundle topic-operator.v1.0.0 requires an operator with " +
			"package: q and with version in range: >=2.0.0, a/b/c/q.v2 and @existing/stream//q.v1 originate from " +
			"package q, subscription topic-operator exists"),
	},
	{
		name: "a neighbour's dependency",
		of:   "neighbour-subscription-broken",
		want: "Error BlockedByOtherSubscription Subscription/loader-operator",
		edit: resolverSays("constraints not satisfiable: subscription loader-operator exists, " +
			"bundle loader.v1 requires an operator with package: q and with version in range: >=2.0.0"),
	},
	{
		name: "stale: the neighbour is gone",
		of:   "healthy",
		edit: resolverSays(goneNeighbour),
		want: "Installed Succeeded",
	},
	{
		name: "stale: the catalog is ready",
		of:   "running-catalog-unreachable",
		edit: patch("CatalogSource", `status: {connectionState: {lastObservedState: READY}}`),
		want: "Installed Succeeded",
	},
	{
		name: "a catalog reconnects",
		of:   "healthy",
		edit: patch("CatalogSource", `status: {connectionState: {lastObservedState: CONNECTING}}`),
		want: "Installed Succeeded",
	},
	{name: "a catalog blinks", of: "running-catalog-unreachable", later: -8 * time.Minute, want: "Installed Succeeded"},
	{
		name: "a deleted catalog is still cached",
		of:   "running-catalog-unreachable",
		edit: without("CatalogSource/partner"),
		want: "UpgradeBlocked CatalogSourceUnreachable CatalogSource/partner-operators exists",
	},
	{
		name: "older words, several catalogs",
		of:   "catalog-unreachable",
		want: "Error CatalogSourceUnreachable CatalogSource/mirrored-operators",
		edit: resolverSays("[failed to populate resolver cache from source example-operators/openshift-marketplace: " +
			"x, failed to populate resolver cache from source mirrored-operators/airgap: y]"),
	},
	{
		name: "OLM is silent on the catalog",
		of:   "catalog-unreachable",
		edit: patch("Subscription", `status: {conditions: null}`),
		want: "Error CatalogSourceUnreachable CatalogSource/mirrored-operators",
	},
	{
		name: "the group hides global catalogs",
		of:   "channel-not-found",
		want: "Error CatalogSourceNotVisible CatalogSource/example-operators excludes",
		edit: patch("OperatorGroup",
			`metadata: {annotations: {olm.operatorframework.io/exclude-global-namespace-resolution: "true"}}`),
	},
	{
		name:       "a hidden catalog that cannot be read",
		of:         "catalog-in-another-namespace",
		edit:       without("CatalogSource"),
		incomplete: true,
		want:       "Error CatalogSourceNotVisible",
	},
	{
		name: "older OLM and a missing ServiceAccount",
		of:   "operatorgroup-serviceaccount-missing",
		edit: patch("OperatorGroup", `status: {conditions: null}`),
		want: "Error OperatorGroupServiceAccountMissing",
	},
	{
		name: "a neighbour's bundle",
		of:   "approval-forced-by-neighbour",
		want: "UpgradeBlocked BlockedByOtherSubscription Subscription/trail-operator",
		edit: both(patch("Subscription/trail", `status: null`),
			subscriptionSays("BundleUnpackFailed", "BundleUnpackFailed", "DeadlineExceeded"),
			patch("OperandRegistry", `spec: {operators: [{name: trail-operator-x, packageName: archive-operator}]}`),
			patch("OperandRequest",
				`spec: {requests: [{registry: common-service, operands: [{name: trail-operator-x}]}]}`)),
	},
	{
		name: "the plan cannot be created",
		of:   "bundle-unpacking",
		edit: subscriptionSays("BundleUnpackFailed", "EnsureInstallPlanFailed", "denied"),
		want: "Error InstallPlanFailed Subscription/* denied",
	},
	{
		name:    "a neighbour's upgrade is stuck",
		of:      "upgrade-image-pull",
		service: "late",
		want:    "Error BlockedByOtherSubscription Subscription/booking-operator pull",
		edit: func(o objects) objects {
			return o.With(o.Only("Subscription").
				Patch("Subscription", `{metadata: {name: late}, spec: {name: late}, status: {currentCSV: null, `+
					`installedCSV: null, installPlanRef: null}}`)).
				Patch("OperandRegistry", `spec: {operators: [{name: late, packageName: late}]}`).
				Patch("OperandRequest", `spec: {requests: [{registry: common-service, operands: [{name: late}]}]}`)
		},
	},
	{
		name: "a lost status write orphans the CSV",
		of:   "upgrade-image-pull",
		want: "Error OrphanedCSV ClusterServiceVersion/booking-operator.v1.1.0",
		edit: both(without("ClusterServiceVersion/booking-operator.v1.0.0"),
			resolverSays("constraints not satisfiable: clusterserviceversion booking-operator.v1.1.0 exists and is "+
				"not referenced by a subscription, subscription booking-operator exists"),
			patch("Subscription",
				`status: {currentCSV: booking-operator.v1.0.0, installedCSV: booking-operator.v1.0.0}`)),
	},
	{
		name: "an upgrade's bundle",
		of:   "csv-name-without-version",
		edit: subscriptionSays("BundleUnpacking", "UnpackingInProgress", "Bundle image pull failed."),
		want: "UpgradeBlocked BundleUnpackFailed",
	},
	{
		name:       "a plan blames groups that were not collected",
		of:         "old-olm-plan-failed-before-operatorgroup",
		edit:       without("OperatorGroup"),
		incomplete: true,
		want:       "Unknown NotObservable * operatorgroups",
	},
	{
		name: "a conflict is why there is no operand",
		of:   "operand-not-created",
		edit: patch("Subscription", `spec: {channel: old}`),
		want: "Error ChannelConflict Subscription/survey-operator",
	},
	{
		name:       "groups that were not collected",
		of:         "no-operatorgroup",
		incomplete: true,
		want:       "Unknown NotObservable * operatorgroups",
	},
}

var planVariants = []variant{
	{
		name:    "a bystander of a failed plan",
		of:      "approval-of-a-plan-that-will-fail",
		service: "zone-operator",
		edit:    planSays(lacksAPI),
		want:    "Error InstallPlanAPIMissing InstallPlan/install-l5dp2 alarm-operator PrometheusRule",
	},
	{
		name: "an autoscaler",
		of:   "installplan-api-missing",
		edit: func(o objects) objects { return o.Replace("ServiceMonitor", "VerticalPodAutoscaler") },
		want: "Error InstallPlanAPIMissing * VerticalPodAutoscaler",
	},
	{
		name: "a stored version is dropped",
		of:   "installplan-api-missing",
		edit: planSays(
			`risk of data loss updating "a.b": new CRD removes version v1 that is listed as a stored version`),
		want: "Error CRDUpgradeRejected",
	},
	{
		name: "still retrying",
		of:   "installplan-api-missing",
		edit: patch("InstallPlan", `status: {phase: Installing, conditions: null}`),
		want: "Installing ApplyingInstallPlan * ServiceMonitor",
	},
	{
		name: "a newer plan replaced the failed one",
		of:   "installplan-api-missing",
		want: "Pending ApprovalRequired InstallPlan/install-new",
		edit: with(
			`{apiVersion: operators.coreos.com/v1alpha1, kind: InstallPlan,
			    metadata: {name: install-new, namespace: metrics},
			spec: {generation: 2, approval: Manual, clusterServiceVersionNames: [probe-operator.v1.0.0]},
			    status: {phase: RequiresApproval}}`),
	},
	{
		name:       "the plan was not collected",
		of:         "installplan-api-missing",
		edit:       without("InstallPlan"),
		incomplete: true,
		want:       "Error InstallPlanAPIMissing InstallPlan/install-ldd74",
	},
	{
		name: "an unapproved plan was deleted",
		of:   "approval-required",
		edit: without("InstallPlan"),
		want: "Error CSVNotFound * gone",
	},
	{
		name: "the CSV succeeded all the same",
		of:   "csv-name-without-version",
		edit: planSays(lacksAPI),
		want: "Installed Succeeded",
	},
	{
		name: "a failed plan holds back operands",
		of:   "operand-not-created",
		edit: planSays(lacksAPI),
		want: "Error InstallPlanAPIMissing InstallPlan/*",
	},
	{
		name: "an outage beats an approval",
		of:   "running-upgrade-needs-approval",
		want: "Error CrashLooping",
		edit: both(patch("Deployment", `status: {availableReplicas: 0, unavailableReplicas: 1}`),
			patch("Pod", `status: {conditions: null}`), containerIs(`state: {waiting: {reason: CrashLoopBackOff}}`)),
	},
}

var csvVariants = []variant{
	{
		name: "a crash beats a neighbour",
		of:   "crash-after-healthy",
		edit: resolverSays("anything"),
		want: "Error CrashLooping",
	},
	{
		name: "between back-offs, running",
		of:   "crash-after-healthy",
		want: "Error CrashLooping",
		edit: containerIs(`restartCount: 7, state: {running: {startedAt: "2026-12-25T11:54:10Z"}}, ` +
			`lastState: {terminated: {exitCode: 1, finishedAt: "2026-12-25T11:49:10Z"}}`),
	},
	{
		name: "between back-offs, terminated",
		of:   "out-of-memory",
		edit: containerIs(`restartCount: 4, state: {terminated: {exitCode: 137, reason: OOMKilled}}`),
		want: "Error OutOfMemory * 64Mi",
	},
	{
		name:  "it stopped crashing",
		of:    "crash-after-healthy",
		later: 8 * time.Minute,
		edit:  containerIs(`restartCount: 4, state: {running: {startedAt: "2026-12-25T11:43:20Z"}}, ` + lastCrash),
		want:  "Error PodNotReady * went down",
	},
	{
		name: "one restart is no loop",
		of:   "crash-after-healthy",
		edit: containerIs(`restartCount: 1, state: {running: {}}, ` + lastCrash),
		want: "Error PodNotReady * went down",
	},
	{
		name:  "only the longest back-off dates the crash",
		of:    "crash-after-healthy",
		want:  "Error CrashLooping",
		later: justAfter + time.Minute,
		edit: both(patch("Deployment",
			`status: {conditions: [{type: Available, status: "False", lastTransitionTime: "2026-12-25T11:43:03Z"}]}`),
			patch("Pod",
				`status: {conditions: [{type: Ready, status: "False", lastTransitionTime: "2026-12-25T11:43:03Z"}]}`),
			containerIs(`restartCount: 9, state: {waiting: {reason: CrashLoopBackOff, `+
				`message: back-off 5m0s restarting failed container}}, `+lastCrash)),
	},
	{
		name: "a node rebooted",
		of:   "crash-after-healthy",
		edit: containerIs(`restartCount: 5, state: {terminated: {exitCode: 255, reason: Unknown}}`),
		want: "Error PodNotReady * went down",
	},
	{
		name: "an init container",
		of:   "never-ready",
		want: "Error ImagePullFailed Pod/* setup:1 401",
		edit: patch("Pod", `{spec: {initContainers: [{name: setup, image: "setup:1"}]}, `+
			`status: {initContainerStatuses: [{name: setup, state: {waiting: {reason: ErrImagePull, `+
			`message: "401"}}}]}}`),
	},
	{
		name: "another operator's pod has the same labels",
		of:   "image-pull",
		edit: patch("Pod", `metadata: {ownerReferences: [{kind: ReplicaSet, name: indexer-operator-two-5d}]}`),
		want: "Installing WaitingForDeployment",
	},
	{
		name:  "a failed mount",
		of:    "never-ready",
		later: time.Hour,
		want:  "Error PodNotReady Pod/* FailedMount webhook-cert",
		edit: with(
			`{apiVersion: v1, kind: Event, metadata: {name: e, namespace: intake}, type: Warning,
			    reason: FailedMount, message: secret webhook-cert not found,
			involvedObject: {kind: Pod, name: form-operator-697f58d567-l6rdb}}`),
	},
	{
		name:  "named before it is an error",
		of:    "image-pull",
		later: -8 * time.Minute,
		want:  "Installing ImagePullFailed",
	},
	{name: "within the grace", of: "image-pull", later: justAfter, want: "Installing WaitingForDeployment"},
	{
		name:  "an upgrade on its way",
		of:    "upgrade-image-pull",
		later: -8 * time.Minute,
		want:  "Upgrading ImagePullFailed",
	},
	{
		name: "the old pod is gone too",
		of:   "upgrade-image-pull",
		edit: patch("Deployment", `status: {availableReplicas: 0}`),
		want: "Error ImagePullFailed",
	},
	{
		name: "between two tries",
		of:   "upgrade-selector-immutable",
		edit: patch("ClusterServiceVersion/roster-operator.v1.1.0",
			`status: {phase: Pending, reason: NeedsReinstall, message: null}`),
		want: "UpgradeBlocked DeploymentRejected * immutable",
	},
	{
		name: "no Deployment",
		of:   "image-pull",
		edit: without("Deployment", "Pod"),
		want: "Error DeploymentNotFound Deployment/indexer-operator",
	},
	{
		name:       "pods that were not collected",
		of:         "image-pull",
		edit:       without("Pod"),
		incomplete: true,
		want:       "Unknown NotObservable Deployment/indexer-operator pods",
	},
	{
		name:       "healthy, with nothing else collected",
		of:         "healthy",
		edit:       without("Pod", "Deployment", "Docstore", "Login", "InstallPlan", "OperatorGroup"),
		incomplete: true,
		service:    "login-operator",
		want:       "Installed Succeeded",
	},
	{
		name: "a conversion webhook",
		of:   "install-mode-unsupported",
		want: "Error CSVFailed ClusterServiceVersion/* AllNamespaces",
		edit: patch("ClusterServiceVersion",
			`status: {reason: InstallComponentFailed, message: CSVs with a conversion webhook must support only `+
				`AllNamespaces}`),
	},
	{
		name: "scaled to zero",
		of:   "csv-name-without-version",
		edit: scaledToZero,
		want: "Error OperatorScaledDown Deployment/* replicas",
	},
	{name: "scaled to zero by its own CSV", of: "csv-name-without-version", want: "Installed Succeeded",
		edit: func(o objects) objects { return scaledToZero(o).Replace(`"replicas":1`, `"replicas":0`) }},
	{name: "a Helm operator scaled to zero", of: "without-olm", edit: both(scaledToZero, func(o objects) objects {
		return o.Without("OperandRequest").With(o.Only("OperandRequest/events"))
	}), want: "Error OperatorScaledDown Deployment/*"},
	{
		name: "an outage beats the upgrade's failed plan",
		of:   "upgrade-image-pull",
		edit: both(patch("Deployment", `status: {availableReplicas: 0}`), planSays("no")),
		want: "Error ImagePullFailed",
	},
	{
		name: "a new pod cannot replace the one that runs",
		of:   "image-pull",
		want: "UpgradeBlocked ImagePullFailed",
		edit: both(patch("ClusterServiceVersion", `status: {phase: Succeeded}`),
			patch("Deployment", `status: {replicas: 2, availableReplicas: 1}`)),
	},
	{
		name: "a CSV with no status",
		of:   "install-mode-unsupported",
		edit: patch("ClusterServiceVersion", `status: null`),
		want: "Installing WaitingForCSV",
	},
}

var variants = slices.Concat(subscriptionVariants, planVariants, csvVariants, operandVariants,
	belowOperandVariants, allClearVariants, odlmMakesNothingVariants, olmVariants, rareVariants)

func (v variant) judge() []*diagnose.Report { return v.judgeFrom(objects.Snapshot) }

func (v variant) judgeFrom(read func(objects) *view.Snapshot) []*diagnose.Report {
	c := fixture.Load(v.of)
	if v.edit != nil {
		c = c.Edited(v.edit)
	}
	snapshot := read(c.Objects)
	snapshot.Complete = !v.incomplete
	if v.prepare != nil {
		v.prepare(snapshot)
	}
	return fixture.Judge(snapshot, c.Options(), c.Now.Add(v.later))
}

func TestVariantsOfTheCases(t *testing.T) {
	for _, v := range variants {
		t.Run(v.name, func(t *testing.T) {
			reports := v.judge()
			require.NotEmpty(t, reports)
			require.NoError(t, fixture.CheckReport(reports[0]))
			row := reports[0].Rows[0]
			if v.service != "" {
				row = reports[0].Row(v.service)
			}
			want := strings.Fields(v.want)
			assertRow(t, row, fixture.Expected{
				Status:   want[:1],
				Reason:   want[1:2],
				Culprit:  want[2:min(3, len(want))],
				Mentions: want[min(3, len(want)):],
			})
		})
	}
}

// The reader of files leaves out the pods and Events that it takes to be of no use.
func TestVariantsGiveTheSameRowsFromAFile(t *testing.T) {
	for _, v := range variants {
		var want, got strings.Builder
		describe(&want, v.judge())
		describe(&got, v.judgeFrom(func(o objects) *view.Snapshot {
			input, err := dump.Load([]string{"-"}, bytes.NewReader(o.JSON()))
			require.NoError(t, err, v.name)
			return &input.Snapshot
		}))
		assert.Equal(t, want.String(), got.String())
	}
}

func TestEveryReasonHasACase(t *testing.T) {
	// That one is in TestRunningTenant.
	shown := []string{"VolumeFull"}
	for _, v := range variants {
		shown = append(shown, strings.Fields(v.want)[1])
	}
	for _, c := range fixture.Cases() {
		for _, rows := range c.Requests {
			for _, row := range rows {
				shown = append(shown, row.Reason...)
			}
		}
	}
	for _, reason := range reasons.All() {
		assert.Equal(t, !reason.NoRow, slices.Contains(shown, reason.Name), reason.Name)
	}
}
