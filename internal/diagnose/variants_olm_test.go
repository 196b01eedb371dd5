package diagnose_test

import (
	"time"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func resolverAndUnpackSay(message string) func(objects) objects {
	return patch("Subscription",
		`status: {conditions: [{type: ResolutionFailed, status: "True", message: %q}, {type: BundleUnpacking, `+
			`status: "True"}]}`, message)
}

func namespaces(names ...string) func(objects) objects {
	return func(o objects) objects {
		for _, name := range names {
			o = o.With(fixture.Parse("apiVersion: v1\nkind: Namespace\nmetadata: {name: %s}", name))
		}
		return o
	}
}

const relayOffersEveryChannel = `{apiVersion: packages.operators.coreos.com/v1, kind: PackageManifest,
	metadata: {name: relay-operator, namespace: mail},
	status: {catalogSource: example-operators, catalogSourceNamespace: openshift-marketplace,
	    channels: [{name: stable}]}}`

// beganAt gives the pod a condition that turned True ten hours after the case, and leaves it not ready since the case.
func beganAt(conditionType string) func(objects) objects {
	return patch("Pod", `status: {conditions: [{type: %s, status: "True", lastTransitionTime: "2026-12-25T22:00:00Z"},
  {type: Ready, status: "False", lastTransitionTime: "2026-12-25T11:47:00Z"}]}`, conditionType)
}

const crashedOnce = `restartCount: 2, state: {waiting: {reason: CrashLoopBackOff, ` +
	`message: back-off 10s restarting}}, lastState: {terminated: {exitCode: 1, finishedAt: "2026-12-25T22:00:30Z"}}`

func catalogPodBegan(at string) func(objects) objects {
	return with(`{apiVersion: v1, kind: Pod, status: {phase: Pending},
	  metadata: {name: catalog, namespace: openshift-marketplace, labels: {olm.catalogSource: example-operators},
	      creationTimestamp: "` + at + `"}}`)
}

var catalogIsDown = patch("CatalogSource",
	"{spec: {image: catalog}, status: {connectionState: {lastObservedState: TRANSIENT_FAILURE}}}")

var packageServerStopped = with(
	`{apiVersion: apps/v1, kind: Deployment, metadata: {name: packageserver, namespace: olm}, spec: {replicas: 0}}`)

var olmVariants = []variant{
	{
		name:  "a pod begins after a shutdown",
		of:    "never-ready",
		later: 10*time.Hour - 10*time.Minute,
		want:  "Installing WaitingForDeployment",
		edit: both(replace("2026-12-25T11", "2026-12-25T10"),
			patch("Pod", `metadata: {creationTimestamp: "2026-12-25T21:59:00Z"}`)),
	},
	{
		name:  "a container begins after a reboot",
		of:    "never-ready",
		later: 10 * time.Hour,
		want:  "Installing WaitingForDeployment",
		edit: containerIs(`restartCount: 1, state: {running: {startedAt: "2026-12-25T22:10:00Z"}}, ` +
			`lastState: {terminated: {reason: Unknown, exitCode: 255}}`),
	},
	{
		name:  "a drained pod gets its node after a shutdown",
		of:    "never-ready",
		later: 10*time.Hour + 5*time.Minute,
		want:  "Installing PodNotReady",
		edit:  both(beganAt("PodScheduled"), containerIs("state: {waiting: {reason: ContainerCreating}}")),
	},
	{
		name:  "the first pull after a shutdown fails",
		of:    "never-ready",
		later: 10*time.Hour + 5*time.Minute,
		want:  "Installing ImagePullFailed",
		edit:  both(beganAt("PodScheduled"), containerIs("state: {waiting: {reason: ErrImagePull}}")),
	},
	{
		name:  "the first run after a reboot fails",
		of:    "never-ready",
		later: 10*time.Hour + 5*time.Minute,
		want:  "Installing CrashLooping",
		edit:  both(beganAt("PodReadyToStartContainers"), containerIs(crashedOnce)),
	},
	{name: "it still fails long after a reboot", of: "never-ready", later: 11 * time.Hour, want: "Error CrashLooping",
		edit: both(beganAt("PodReadyToStartContainers"), containerIs(crashedOnce))},
	{
		name:  "each try gets a new sandbox",
		of:    "never-ready",
		later: 10*time.Hour + 5*time.Minute,
		want:  "Error CrashLooping",
		edit: both(beganAt("PodReadyToStartContainers"), containerIs(crashedOnce),
			replace("back-off 10s", "back-off 5m0s")),
	},
	{
		name:  "the catalog's pod has just begun",
		of:    "healthy",
		later: time.Hour,
		edit:  both(catalogIsDown, catalogPodBegan("2026-12-25T12:44:00Z")),
		want:  "Installed Succeeded",
	},
	{
		name:  "the catalog's pod never starts",
		of:    "healthy",
		later: time.Hour,
		edit:  both(catalogIsDown, catalogPodBegan("2026-12-25T12:00:00Z")),
		want:  "UpgradeBlocked CatalogSourceUnreachable",
	},
	{
		name:  "the catalog that hides the package has just begun",
		of:    "catalog-down-hides-the-package",
		later: time.Hour,
		want:  "Installing CatalogSourceUnreachable",
		edit:  both(without("Pod"), catalogPodBegan("2026-12-25T12:44:00Z")),
	},
	{
		name:  "a node is lost",
		of:    "never-ready",
		later: time.Hour,
		edit:  containerIs("ready: true"),
		want:  "Error PodNotReady * worker-0",
	},
	{
		name: "a hook fails",
		of:   "never-ready",
		edit: containerIs("state: {waiting: {reason: PostStartHookError}}"),
		want: "Error CrashLooping * postStart",
	},
	{
		name: "a crash fails its probes too",
		of:   "killed-by-liveness-probe",
		edit: replace(`"exitCode":0`, `"exitCode":1`),
		want: "Error CrashLooping * code",
	},
	{
		name: "the Event of the liveness probe is old",
		of:   "killed-by-liveness-probe",
		edit: patch("Event", `lastTimestamp: "2026-12-25T11:36:00Z"`),
		want: "Error CrashLooping * Liveness",
	},
	{
		name: "the Event of the liveness probe has expired",
		of:   "killed-by-liveness-probe",
		edit: both(both(without("Event"), replace(`"exitCode":0`, `"exitCode":137`)),
			patch("Pod", "spec: {containers: [{name: manager, livenessProbe: {tcpSocket: {port: 8081}}}]}")),
		want: "Error CrashLooping * liveness probably",
	},
	{
		name: "one eviction is no fault",
		of:   "pods-evicted",
		edit: without("Pod/docstore-operator-77f7f85878-x"),
		want: "Installing WaitingForDeployment",
	},
	{
		name:  "it has outlived its last run",
		of:    "out-of-memory-between-kills",
		later: 10 * time.Minute,
		want:  "Installed Succeeded",
	},
	{
		name: "its last run was long",
		of:   "out-of-memory-between-kills",
		edit: replace("T09:52:32Z", "T09:40:00Z"),
		want: "Installed Succeeded",
	},
	{
		name: "the catalog has gained the channel",
		of:   "channel-not-found",
		want: "Installing BundleUnpacking",
		edit: both(
			with(relayOffersEveryChannel), patch("Subscription", "spec: {channel: stable}"), patch("OperandRegistry",
				"spec: {operators: [{name: relay-operator, packageName: relay-operator, channel: stable}]}"),
			resolverAndUnpackSay("no operators found in channel stable of package relay-operator in the catalog "+
				"referenced by subscription relay-operator")),
	},
	{
		name: "the own channel has a cycle",
		of:   "channel-not-found",
		want: "Error CatalogInvalid CatalogSource/example-operators",
		edit: resolverSays(`a cycle exists in the chain of replacement beginning with "a" in channel "stable" of ` +
			`package "relay-operator"`),
	},
	{
		name: "a malformed bundle",
		of:   "bundle-unpacking",
		edit: subscriptionSays("BundleUnpackFailed", "ErrorPreventedUnpacking", "no CSV"),
		want: "Error BundleUnpackFailed",
	},
	{
		name: "a refused unpack pod before the deadline",
		of:   "unpack-pod-refused-by-quota",
		want: "Error BundleUnpackFailed Job/* quota",
		edit: both(subscriptionSays("BundleUnpacking", "UnpackingInProgress", ""),
			patch("Job", "status: {conditions: null}")),
	},
	{
		name:  "the refused unpack pod runs by now",
		of:    "unpack-pod-refused-by-quota",
		want:  "Installing BundleUnpacking",
		later: -25 * time.Minute,
		edit: both(subscriptionSays("BundleUnpacking", "UnpackingInProgress", ""),
			patch("Job", "status: {conditions: null, active: 1}")),
	},
	{
		name: "another operator's Job has failed otherwise",
		of:   "unpack-pod-refused-by-quota",
		want: "Error BundleUnpackFailed Subscription/*",
		edit: both(replace("brick-operator-bundle", "other"),
			subscriptionSays("BundleUnpackFailed", "BundleUnpackFailed", "BackoffLimitExceeded")),
	},
	{
		name:  "OLM has not acted on a new channel yet",
		of:    "upgrade-no-edge",
		later: -9 * time.Minute,
		want:  "Upgrading Resolving",
	},
	{
		name: "the head is older",
		of:   "upgrade-no-edge",
		edit: replace("island-operator.v2.0.0", "island-operator.v0.9.0"),
		want: "Installed Succeeded",
	},
	{
		name:  "the new channel's head runs already",
		of:    "upgrade-no-edge",
		later: -9 * time.Minute,
		want:  "Installed Succeeded",
		edit: both(
			replace("island-operator.v2.0.0", "island-operator.v1.0.0"), patch("Subscription",
				"{metadata: {annotations: {island.services.island-operator/request: v1.0}}, spec: {channel: v1.0}}")),
	},
	{
		name: "a fault is why there is no upgrade",
		of:   "upgrade-no-edge",
		edit: resolverSays("anything"),
		want: "UpgradeBlocked ResolutionFailed",
	},
	{
		name: "a webhook refuses the Deployment",
		of:   "image-pull",
		want: "Error DeploymentRejected Deployment/indexer-operator",
		edit: both(without("Deployment", "Pod"),
			patch("ClusterServiceVersion",
				`status: {phase: Failed, reason: InstallComponentFailedNoRetry, `+
					`message: 'install strategy failed: admission webhook "policy" denied the request: no'}`)),
	},
	{
		name: "a webhook fails the plan",
		of:   "installplan-api-missing",
		edit: planSays(`admission webhook "policy" denied the request: no`),
		want: "Error InstallPlanFailed",
	},
	{
		name: "the group has been corrected",
		of:   "install-mode-unsupported",
		edit: patch("OperatorGroup", `status: {namespaces: [""]}`),
		want: "Installing WaitingForCSV",
	},
	{
		name: "OLM is scaled to zero",
		of:   "olm-operator-crashing",
		edit: patch("Deployment", "spec: {replicas: 0}"),
		want: "Error OLMNotRunning Deployment/olm-operator",
	},
	{
		name: "the package server crashes",
		of:   "olm-operator-crashing",
		want: "Error OLMNotRunning Pod/packageserver-* packageserver",
		edit: both(without("Subscription", "InstallPlan", "ClusterServiceVersion"),
			replace("olm-operator", "packageserver")),
	},
	{
		name:       "one pod of the package server crashes",
		of:         "olm-operator-crashing",
		incomplete: true,
		want:       "Error SubscriptionNotFound",
		edit: both(
			without("InstallPlan", "ClusterServiceVersion", "Deployment"), replace("olm-operator", "packageserver"),
			patch("Subscription", "{metadata: {name: other}, spec: {name: other}}")),
	},
	{
		name: "the package server hides every package",
		of:   "catalog-down-hides-the-package",
		edit: packageServerStopped,
		want: "Error OLMNotRunning Deployment/packageserver",
	},
	{
		name: "the package server holds up an operand",
		of:   "operand-not-created",
		edit: packageServerStopped,
		want: "Error OLMNotRunning Deployment/packageserver",
	},
	{
		name: "the package server holds up a change of channel",
		of:   "odlm-down-channel-changed",
		want: "UpgradeBlocked OLMNotRunning Deployment/packageserver",
		edit: both(without("OperandRequest/product-b"), packageServerStopped),
	},
	{
		name: "a finished install needs no package server",
		of:   "healthy",
		edit: packageServerStopped,
		want: "Installed Succeeded",
	},
	{
		name:  "a pod cannot leave its lost node",
		of:    "never-ready",
		later: time.Hour,
		want:  "Error PodNotReady Pod/* worker-0",
		edit:  both(containerIs("ready: true"), patch("Pod", `metadata: {deletionTimestamp: "2026-12-25T12:00:00Z"}`)),
	},
	{
		name:  "a pod is being deleted",
		of:    "never-ready",
		later: time.Hour,
		want:  "Error WaitingForDeployment",
		edit:  patch("Pod", `metadata: {deletionTimestamp: "2026-12-25T12:00:00Z"}`),
	},
	{
		name: "the operator's namespace is missing",
		of:   "channel-not-found",
		want: "Error SubscriptionNotFound Namespace/absent",
		edit: both(without("Subscription"), odlmFails, namespaces("mail"),
			patch("OperandRegistry",
				"spec: {operators: [{name: relay-operator, packageName: p, namespace: absent, sourceName: a, "+
					"sourceNamespace: b}]}")),
	},
	{
		name: "the namespace is terminating",
		of:   "deletion-in-terminating-namespace",
		want: "Error DeletionBlocked * tenant-a",
	},
	{
		name:       "a Subscription alone gives no guess",
		of:         "no-operatorgroup",
		edit:       without("CatalogSource"),
		incomplete: true,
		want:       "Unknown NotObservable",
	},
}
