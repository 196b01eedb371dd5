package diagnose_test

import "time"

func operandsAre(service, states string) func(objects) objects {
	return patch("OperandConfig",
		`{spec: {services: [{name: survey-operator, %s}]}, status: {serviceStatus: {survey-operator: `+
			`{customResourceStatus: {Survey: null, %s}}}}}`, service, states)
}

func replace(old, replacement string) func(objects) objects {
	return func(o objects) objects { return o.Replace(old, replacement) }
}

var odlmRuns = patch("OperandRequest", "status: {phase: Running}")

var operandVariants = []variant{
	{
		name: "a variable waits for a Certificate", of: "mount-waits-for-unissued-certificate",
		want: "Error OperandNotReady Certificate/hub-ca needs",
		edit: both(patch("Certificate", "metadata: {ownerReferences: null}"), patch("Pod/hub-api-5c8f7-q2x9d",
			`status: {containerStatuses: [{name: api, state: {waiting: {reason: CreateContainerConfigError, `+
				`message: 'secret "hub-ca" not found'}}}]}`)),
	},
	{
		name: "a CSV in a namespace that cannot be seen",
		of:   "csv-stuck-in-terminating-namespace",
		edit: without("Namespace"),
		want: "Error DeletionBlocked ClusterServiceVersion/login-operator.v2.0.0 csv-cleanup",
	},
	{name: "a Job that still runs", of: "operand-not-ready", want: "Installing OperandNotReady Job/join finished",
		edit: with(`{apiVersion: batch/v1, kind: Job, metadata: {name: join, namespace: auth,
  ownerReferences: [{apiVersion: oidc.example.com/v1, kind: Oidc, name: example-oidc}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: join-x, namespace: auth, labels: {job-name: join}}, ` +
			`status: {phase: Running, conditions: [{type: Ready, status: "True"}], ` +
			`containerStatuses: [{name: main, ready: true, state: {running: {}}}]}}`)},
	{name: "a volume that another node has", of: "mount-waits-for-unissued-certificate",
		want: "Error PodNotReady Pod/hub-api-5c8f7-q2x9d Multi-Attach",
		edit: both(without("Certificate"), patch("Event", `{reason: FailedAttachVolume, message: Multi-Attach error}`),
			patch("Pod", "spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}"))},
	{name: "not created yet", of: "operand-not-created", later: -9 * time.Minute, want: "Installing WaitingForOperand"},
	{name: "not ready for too long", of: "operand-not-ready", later: time.Hour, want: "Error OperandNotReady"},
	{
		name:  "paused on purpose",
		of:    "operand-not-ready",
		later: 99 * time.Hour,
		edit:  patch("Oidc", `status: {service: null, state: paused}`),
		want:  "Installing OperandNotReady * paused",
	},
	{name: "a failed Job", of: "operand-not-created", want: "Error JobFailed Job/migrate BackoffLimitExceeded",
		edit: both(operandsAre(`resources: [{apiVersion: batch/v1, kind: Job, name: migrate}]`, ""),
			with(`{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, namespace: forms}, `+
				`status: {conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]}}`))},
	{
		name: "a Secret gets no row",
		of:   "operand-not-created",
		edit: both(odlmRuns,
			operandsAre(`resources: [{apiVersion: v1, kind: Secret, name: s}]`, "v1@Secret@forms@s: Creating")),
		want: "Installed Succeeded",
	},
	{
		name: "a resource that ODLM passes over",
		of:   "operand-not-created",
		want: "Installed Succeeded",
		edit: both(operandsAre(`resources: [{apiVersion: route.openshift.io/v1, kind: Route, name: r}]`,
			"other: Running"), patch("OperandRequest", `status: {phase: Running}`)),
	},
	{
		name:       "a kind that was not collected",
		of:         "healthy",
		edit:       without("Login"),
		incomplete: true,
		service:    "login-operator/Login/example-login",
		want:       "Unknown NotObservable",
	},
	// The name is the first 7 bytes of `printf backup.example.com/v1Backup0 | sha256sum`.
	{
		name:    "an inline operand that comes and goes",
		of:      "healthy-operand-without-status",
		service: "backup-operator/Backup/services-c9d145abe2b887",
		want:    "Installed Created * instanceName",
		edit: patch("OperandRequest",
			`spec: {requests: [{registry: common-service, operands: [{name: backup-operator, `+
				`apiVersion: backup.example.com/v1, kind: Backup}]}]}`),
	},
	{
		name:  "ODLM never lets go of the request",
		of:    "deletion-blocked",
		edit:  without("Volume"),
		later: time.Hour,
		want:  "Error Deleting OperandRequest/services finalizer.request.ibm.com",
	},
	{
		name: "the finalizer's operator is down",
		of:   "deletion-blocked",
		edit: patch("ClusterServiceVersion", `status: {phase: Installing}`),
		want: "Error DeletionBlocked Volume/example-volume",
	},
	{
		name:    "only the operand is the error",
		of:      "deletion-blocked",
		service: "volume-operator",
		later:   time.Hour,
		want:    "Deleting Deleting",
	},
}

const (
	ownedByDatabase = `namespace: shop-services, creationTimestamp: "2026-11-02T08:02:00Z", ` +
		`ownerReferences: [{apiVersion: sql.example.com/v1, kind: Cluster, name: ledger-db}]`
	cannotPull = `status: {phase: Pending, containerStatuses: [{name: db, image: "db:1", ` +
		`state: {waiting: {reason: ErrImagePull}}}]}`
	beingDeleted = `deletionTimestamp: "2026-11-02T08:10:00Z"`
	onLostNode   = `spec: {nodeName: worker-2}, status: {phase: Running, conditions: [{type: Ready, ` +
		`status: "False"}], containerStatuses: [{name: db, ready: true}]}`
	databaseRow = "sql-operator/Cluster/ledger-db"
	loginRow    = "login-operator/Login/main-login"
)

func claimEventIs(eventType, reason string) func(objects) objects {
	return patch("Event", "{type: %s, reason: %s, message: waiting}", eventType, reason)
}

// databaseHasSibling adds a resource to the database's service.
func databaseHasSibling(resource, key, state string) func(objects) objects {
	return patch("OperandConfig",
		`{spec: {services: [{name: sql-operator, resources: [{apiVersion: sql.example.com/v1, kind: Cluster,
		    name: ledger-db}, %s]}]},
  status: {serviceStatus: {sql-operator: {customResourceStatus: {%s: %s}}}}}`, resource, key, state)
}

var (
	odlmFails          = patch("OperandRequest", "status: {phase: Failed}")
	siblingCertificate = both(
		databaseHasSibling("{apiVersion: cert-manager.io/v1, kind: Certificate, name: tls}",
			"cert-manager.io/v1@Certificate@shop-services@tls", "Running"),
		with(`{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: tls, namespace: shop-services, `+
			`creationTimestamp: "2026-11-02T08:02:00Z"}}`))
)

func siblingConfigMapNeeds(source string) func(objects) objects {
	return both(odlmFails, databaseHasSibling(
		"{apiVersion: v1, kind: ConfigMap, name: address, data: {host: {templatingValueFrom: {required: true, "+
			"objectRef: {apiVersion: v1, kind: Service, name: "+source+"}}}}}",
		"v1@ConfigMap@shop-services@address", "Creating"))
}

var belowOperandVariants = []variant{
	{
		name: "a claim only waits for its pod",
		of:   "operand-volume-not-bound",
		want: "Error PodUnschedulable Pod/*",
		edit: claimEventIs("Normal", "WaitForFirstConsumer"),
	},
	{
		name: "a pod lacks CPU, and its claim has no Events",
		of:   "operand-volume-not-bound",
		want: "Error PodUnschedulable Pod/* cpu",
		edit: both(without("Event"), replace("pod has unbound immediate PersistentVolumeClaims", "Insufficient cpu")),
	},
	{
		name:  "a provisioner takes two minutes",
		of:    "operand-volume-not-bound",
		later: -56 * time.Minute,
		want:  "Installing OperandNotReady",
		edit:  claimEventIs("Normal", "ExternalProvisioning"),
	},
	{
		name: "a provisioner never comes",
		of:   "operand-volume-not-bound",
		want: "Error VolumeNotBound * waiting",
		edit: claimEventIs("Normal", "ExternalProvisioning"),
	},
	{
		name: "a claim has lost its volume",
		of:   "operand-volume-not-bound",
		want: "Error VolumeNotBound * lost",
		edit: patch("PersistentVolumeClaim", "status: {phase: Lost}"),
	},
	{
		name: "a pod's claim does not exist",
		of:   "operand-volume-not-bound",
		want: "Error VolumeNotBound PersistentVolumeClaim/ledger-db-1 exist",
		edit: without("PersistentVolumeClaim"),
	},
	{
		name: "a claim alone",
		of:   "operand-volume-not-bound",
		want: "Error VolumeNotBound",
		edit: without("Event", "Job", "Pod/ledger"),
	},
	{
		name: "the claim of another group's Cluster",
		of:   "operand-volume-not-bound",
		want: "Error OperandNotReady Cluster/ledger-db",
		edit: both(without("Job", "Pod/ledger"),
			patch("PersistentVolumeClaim",
				"metadata: {ownerReferences: [{apiVersion: other.example.com/v1, kind: Cluster, name: ledger-db}]}")),
	},
	{name: "a pod of the operand itself", of: "operand-phase-reason-hidden", want: "Error ImagePullFailed Pod/db-1",
		edit: with(`{apiVersion: v1, kind: Pod, metadata: {name: db-1, ` + ownedByDatabase + `}, ` + cannotPull + `}`)},
	{
		name: "a pod of its StatefulSet",
		of:   "operand-phase-reason-hidden",
		want: "Error ImagePullFailed Pod/db-0",
		edit: both(
			with(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, `+
				ownedByDatabase+`}, status: {replicas: 1}}`),
			with(`{apiVersion: v1, kind: Pod, metadata: {name: db-0, namespace: shop-services, `+
				`ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db}]}, `+cannotPull+`}`)),
	},
	{
		name: "a pod of its StatefulSet is on a lost node",
		of:   "operand-volume-not-bound",
		want: "Error PodNotReady Pod/db-0 worker-2",
		edit: both(
			without("PersistentVolumeClaim", "Job", "Pod/ledger"),
			with(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, `+
				ownedByDatabase+`}, status: {replicas: 1}}`),
			with(`{apiVersion: v1, kind: Pod, metadata: {name: db-0, namespace: shop-services, `+beingDeleted+
				`, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db}]}, `+onLostNode+`}`)),
	},
	{
		name: "its own pod is on a lost node",
		of:   "operand-volume-not-bound",
		want: "Error PodNotReady Pod/db-1 worker-2",
		edit: both(
			without("PersistentVolumeClaim", "Job", "Pod/ledger"),
			with(`{apiVersion: v1, kind: Pod, metadata: {name: db-1, `+beingDeleted+
				`, `+ownedByDatabase+`}, `+onLostNode+`}`)),
	},
	{
		name: "a pod on a lost node has been replaced",
		of:   "operand-volume-not-bound",
		want: "Error PodNotReady Pod/db-2",
		edit: both(
			without("PersistentVolumeClaim", "Job", "Pod/ledger"),
			with(`{apiVersion: v1, kind: Pod, metadata: {name: db-1, `+beingDeleted+
				`, `+ownedByDatabase+`}, `+onLostNode+`}`),
			with(`{apiVersion: v1, kind: Pod, metadata: {name: db-2, `+ownedByDatabase+`}, status: {phase: Pending}}`)),
	},
	{
		name: "its StatefulSet may not create a pod",
		of:   "operand-phase-reason-hidden",
		want: "Error PodCreationForbidden StatefulSet/db quota",
		edit: both(
			with(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, `+ownedByDatabase+`}}`),
			with(`{apiVersion: v1, kind: Event, metadata: {name: e, namespace: shop-services}, type: Warning, `+
				`reason: FailedCreate, message: exceeded quota, involvedObject: {kind: StatefulSet, name: db}}`)),
	},
	{
		name:  "a Job that failed long before the operand did",
		of:    "operand-bootstrap-job-failed",
		later: 24 * time.Hour,
		want:  "Error OperandNotReady Cluster/ledger-db",
		edit: patch("Cluster",
			`status: {conditions: [{type: Ready, status: "False", lastTransitionTime: "2026-11-02T20:00:00Z"}]}`),
	},
	{
		name: "a Deployment comes before a Job",
		of:   "operand-deployment-crash-loop",
		want: "Error CrashLooping",
		edit: with(
			`{apiVersion: batch/v1, kind: Job, metadata: {name: a, namespace: shop-services,
			    ownerReferences: [{apiVersion: login.example.com/v1, kind: Login, name: main-login}]},
			status: {conditions: [{type: Failed, status: "True"}]}}`),
	},
	{
		name: "an operand's memory limit is not the Subscription's",
		of:   "operand-deployment-crash-loop",
		edit: replace(`"reason":"Error"`, `"reason":"OOMKilled"`),
		want: "Error OutOfMemory",
	},
	{
		name: "a listed Route is refused",
		of:   "healthy-autoscaled-operand",
		want: "Error OperandFailed Route/login HostAlreadyClaimed",
		edit: both(
			patch("Login", "status: {service: {managedResources: [{apiVersion: route.openshift.io/v1, kind: Route, "+
				"objectName: login, status: NotReady}]}}"),
			with(`{apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: login, namespace: shop-services}, `+
				`status: {ingress: [{conditions: [{type: Admitted, status: "False", reason: HostAlreadyClaimed}]}]}}`)),
	},
	{
		name:    "a nested operator is down",
		of:      "operand-waits-for-nested-database",
		service: loginRow,
		want:    "Error CSVNotFound * login-database",
		edit:    without("ClusterServiceVersion/sql"),
	},
	{
		name:    "a nested database only says so",
		of:      "operand-waits-for-nested-database",
		service: loginRow,
		want:    "Error OperandNotReady Cluster/ledger-db",
		edit:    without("PersistentVolumeClaim", "Job", "Pod/ledger"),
	},
	{
		name:    "a request that the service lists",
		of:      "operand-waits-for-nested-database",
		service: loginRow,
		want:    "Error VolumeNotBound",
		edit: both(
			patch("OperandRequest", "metadata: {ownerReferences: null}"), patch("Login",
				"status: {service: {managedResources: null}}"),
			replace(`"name":"login-operator","spec":{"login"`,
				`"name":"login-operator","resources":[{"apiVersion":"operator.ibm.com/`+
					`v1alpha1","kind":"OperandRequest","name":"login-database"}],"spec":{"login"`)),
	},
	{
		name:    "a cycle of requests",
		of:      "operand-waits-for-nested-database",
		service: loginRow,
		want:    "Error OperandNotReady Login/main-login",
		edit: patch("OperandRequest/login-database",
			"spec: {requests: [{registry: platform, operands: [{name: login-operator}]}]}"),
	},
	{
		name: "a cycle of parts",
		of:   "healthy-autoscaled-operand",
		want: "Error OperandNotReady Login/*",
		edit: func(o objects) objects {
			const lists = "status: {service: {managedResources: [{apiVersion: login.example.com/v1, kind: Login, " +
				"objectName: %s, status: NotReady}]}}"
			return o.Patch("Login", lists, "other").
				With(o.Only("Login").Patch("Login", "metadata: {name: other}").Patch("Login", lists, "main-login"))
		},
	},
	{
		name:    "a database waits for its Certificate",
		of:      "operand-phase-reason-hidden",
		service: databaseRow,
		edit:    siblingCertificate,
		want:    "Error OperandNotReady Certificate/tls",
	},
	{
		name:    "its own claim comes before a sibling",
		of:      "operand-volume-not-bound",
		service: databaseRow,
		edit:    siblingCertificate,
		want:    "Error VolumeNotBound",
	},
	{
		name:    "a ConfigMap waits for the database's Service",
		of:      "operand-phase-reason-hidden",
		service: "sql-operator/ConfigMap/address",
		edit:    siblingConfigMapNeeds("ledger-db-rw"),
		want:    "Error OperandFailed Cluster/ledger-db",
	},
	{
		name: "a database's first status",
		of:   "operand-phase-reason-hidden",
		edit: both(patch("Cluster", "status: null"), patch("Cluster", "status: {image: postgres}")),
		want: "Error OperandNotReady Cluster/ledger-db health",
	},
	{
		name: "a ConfigMap waits for something else",
		of:   "operand-phase-reason-hidden",
		edit: siblingConfigMapNeeds("proxy"),
		want: "Error OperandNotCreated ConfigMap/address proxy",
	},
	{
		name:  "a template error of a healthy install",
		of:    "config-template-source-missing",
		later: -56 * time.Minute,
		want:  "Installing WaitingForOperand",
	},
	{
		name:    "two Certificates are one fault",
		of:      "certificate-never-issued",
		service: "sql-operator/Certificate/second",
		want:    "Error OperandNotReady Certificate/ledger-db-tls",
		edit: func(o objects) objects {
			return o.With(o.Only("Certificate").Patch("Certificate", "metadata: {name: second}")).
				Replace(`"name":"ledger-db-tls"}]`,
					`"name":"ledger-db-tls"},{"apiVersion":"cert-manager.io/v1","kind":"Certificate","name":"second"}]`)
		},
	},
}

var allClearVariants = []variant{
	{
		name:  "no status for ten seconds",
		of:    "certificate-never-issued",
		later: -58*time.Minute + 10*time.Second,
		want:  "Installing WaitingForOperand",
	},
	{
		name:  "no status for a minute",
		of:    "certificate-never-issued",
		later: -57 * time.Minute,
		want:  "Installing OperandNotReady * controller",
	},
	{
		name:    "no status is due",
		of:      "operand-never-reconciled",
		edit:    patch("OperandRegistry", "metadata: {annotations: null}"),
		service: loginRow,
		want:    "Installed Created",
	},
	{
		name: "an operand outside the scope",
		of:   "operand-never-reconciled",
		want: "Error OperandNotReady NamespaceScope/scope shop-services",
		edit: with(`{apiVersion: operator.ibm.com/v1, kind: NamespaceScope, metadata: {name: scope, ` +
			`namespace: shop-operators}, spec: {namespaceMembers: [shop-app]}}`),
	},
	{
		name: "a spec that the operator has not seen",
		of:   "healthy-helm-beside-olm",
		want: "Installing OperandNotReady * generation",
		edit: patch("Login",
			`{metadata: {generation: 3, managedFields: [{time: "2026-11-02T08:59:00Z", fieldsV1: {"f:spec": {}}}]}, `+
				`status: {observedGeneration: 2}}`),
	},
	{
		name:  "a passing Failed",
		of:    "odlm-says-failed-all-else-healthy",
		edit:  replace("T09:00:", "T09:58:"),
		later: -5 * time.Minute,
		want:  "Installing WaitingForODLM * Failed",
	},
	{
		name:  "Failed is dated anew at each try",
		of:    "odlm-says-failed-all-else-healthy",
		later: -5 * time.Minute,
		want:  "Error RequestFailed",
	},
	{
		name: "a failed plan explains ODLM's Failed",
		of:   "csv-name-without-version",
		edit: both(planSays(lacksAPI), odlmFails),
		want: "Error InstallPlanAPIMissing",
	},
	{
		name: "a user-managed operator with a spec",
		of:   "config-spec-without-examples",
		want: "Error OperandConfigInvalid * user-managed",
		edit: both(replace(`"scope":`, `"userManaged":true,"scope":`), operatorFailed("docstore-operator")),
	},
	{
		name: "a resource with no name",
		of:   "config-secret-template-fails",
		want: "Error OperandConfigInvalid OperandConfig/* name",
		edit: replace(`"name":"docstore-login"`, `"name":""`),
	},
}

var odlmMakesNothingVariants = []variant{
	{
		name: "a Helm chart is not installed",
		of:   "healthy-helm-beside-olm",
		want: "Error DeploymentNotFound Deployment/login-operator",
		edit: both(without("Deployment/login-operator"),
			patch("OperandRequest",
				`status: {conditions: [{type: Creating, status: "True", `+
					`message: Creating configmap opreq-login-operator}]}`)),
	},
	{
		name: "a catalog is down during a change of channel",
		of:   "upgrade-channel-not-offered",
		want: "UpgradeBlocked CatalogSourceUnreachable CatalogSource/example-operators",
		edit: both(
			without("PackageManifest"), replace(`"sourceName":"example-operators",`, ""), patch("CatalogSource",
				"status: {connectionState: {lastObservedState: TRANSIENT_FAILURE}}")),
	},
	{
		name: "an excluded catalog is down",
		of:   "catalog-down-hides-the-package",
		want: "Error PackageNotFound",
		edit: patch("OperandRegistry", "metadata: {annotations: {excluded-catalogsource: example-operators}}"),
	},
	{
		name: "a named catalog is never excluded",
		of:   "package-only-in-excluded-catalog",
		want: "Error SubscriptionNotFound",
		edit: replace(`"scope":`, `"sourceName":"public-catalog","sourceNamespace":"olm","scope":`),
	},
	{
		name:       "ODLM's own note of a missing channel",
		of:         "upgrade-channel-not-offered",
		edit:       without("PackageManifest"),
		incomplete: true,
		service:    "relay-operator",
		want:       "UpgradeBlocked ChannelNotFound",
	},
	{name: "a new request for another channel", of: "odlm-down-channel-changed", want: "Error RequestNotReconciled",
		edit: both(without("OperandRequest/product-b"), patch("Subscription", "metadata: {annotations: null}"))},
	{
		name:    "an operand was added while ODLM was down",
		of:      "subscription-error-holds-other-operands",
		service: "sql-operator",
		want:    "Error RequestNotReconciled * added",
		edit: both(
			patch("OperandRequest", "status: {phase: Running, members: [{name: ui-operator}]}"), replace(`"scope":`,
				`"sourceName":"vendor-catalog","sourceNamespace":"olm","scope":`)),
	},
	{
		name: "a scope that is not validated",
		of:   "namespace-not-in-scope",
		want: "Error RequestNotReconciled NamespaceScope/shop-scope validatedMembers",
		edit: both(func(o objects) objects { return o.Without("OperandRequest").With(o.Only("OperandRequest")[1:]) },
			patch("NamespaceScope", "spec: {namespaceMembers: [shop-reports]}")),
	},
}
