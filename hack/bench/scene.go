package main

import (
	"fmt"
	"log"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

const (
	small, large        = 100, 1000
	operatorCount       = 50
	operatorsPerRequest = 10
	copiedCSVs          = 500
	unrelatedWorkloads  = 3000
	unrelatedOperands   = 10000

	// All requests share the operator that storms fail, in operatorNamespace.
	operatorNamespace = "operators"
	sharedOperator    = "operator-0"
	// The lone request has a namespace and an operator to itself.
	loneNamespace, loneOperator = "lone", "lone-operator"
)

func operatorName(i int) string { return fmt.Sprint("operator-", i) }

// Each operator has one operand of each of these kinds.
var operandKinds = []string{"Certificate", "Cluster", "Console", "Route", "Store"}

const operandAPI = "operands.example.com/v1"

func operand(kind, namespace, name, labels string) fixture.Objects {
	return fixture.Parse(`
apiVersion: %s
kind: %s
metadata: {name: %s, namespace: %s, labels: {%s}}
spec: {size: 2}
status: {conditions: [{type: Ready, status: "True", reason: Reconciled, message: It is up to date.,
    lastTransitionTime: %q}]}`,
		operandAPI, kind, name, namespace, labels, time.Now().UTC().Format(time.RFC3339))
}

// workloads returns the three healthy ones below an operand.
func workloads(kind, namespace, owner string) (objects fixture.Objects) {
	name := strings.ToLower(kind) + "-" + owner
	for _, workload := range []fixture.Objects{
		fixture.HelmOperator(namespace, name+"-api"),
		fixture.HelmOperator(namespace, name+"-web"),
		fixture.StatefulSet(namespace, name),
	} {
		objects = objects.With(workload.Patch(workload[0].GetKind(),
			"metadata: {annotations: null, ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: none}]}",
			operandAPI, kind, owner))
	}
	return objects
}

// operands returns the config of the operators, and what ODLM makes from it.
func operands(namespace string, operators []string) (objects fixture.Objects) {
	var services []string
	for _, name := range operators {
		var resources []string
		for _, kind := range operandKinds {
			resources = append(resources, fmt.Sprintf("{apiVersion: %s, kind: %s, name: %s}", operandAPI, kind, name))
			objects = objects.With(operand(kind, namespace, name, odlm.ControlLabel+`: "true"`),
				workloads(kind, namespace, name))
		}
		services = append(services, fmt.Sprintf("{name: %s, resources: [%s]}", name, strings.Join(resources, ", ")))
	}
	return objects.With(fixture.Parse(`
apiVersion: operator.ibm.com/v1alpha1
kind: OperandConfig
metadata: {name: registry, namespace: %s}
spec: {services: [%s]}`, namespace, strings.Join(services, ", ")))
}

// realOperator pads a CSV to about 110 KB, and its plan to 40 steps of 1 KB.
func realOperator(namespace, name string) fixture.Objects {
	var steps []string
	for i := range 40 {
		steps = append(steps,
			fmt.Sprintf(`{resolving: %s.v1, status: Created, resource: {group: "", version: v1, kind: ConfigMap, `+
				`name: step-%d, sourceName: catalog, sourceNamespace: %s, manifest: %s}}`,
				name, i, namespace, strings.Repeat("m", 1000)))
	}
	owned := ""
	// The first operators own a kind each, so that the plugin reports on the unrelated objects too.
	for i, kind := range operandKinds {
		if name == operatorName(i) {
			owned = fmt.Sprintf("{name: %ss.operands.example.com, version: v1, kind: %s}", strings.ToLower(kind), kind)
		}
	}
	return fixture.Operator(namespace, name).
		Patch("ClusterServiceVersion", "spec: {customresourcedefinitions: {owned: [%s]}}", owned).
		Patch("ClusterServiceVersion", `spec: {description: %s, icon: [{mediatype: image/png, base64data: %s}]}`,
			strings.Repeat("words ", 10000), strings.Repeat("A", 50000)).
		Patch("InstallPlan", `status: {plan: [%s]}`, strings.Join(steps, ", "))
}

func operators(namespace string, count int) fixture.Objects {
	objects := fixture.Namespace(namespace)
	var names []string
	for i := range count {
		names = append(names, operatorName(i))
		objects = objects.With(realOperator(namespace, names[i]))
	}
	return objects.With(fixture.Registry(namespace, names...), operands(namespace, names))
}

func request(i int, registryNamespace string, operators int) fixture.Objects {
	names := []string{sharedOperator}
	for n := range operatorsPerRequest - 1 {
		names = append(names, operatorName(1+(i+n)%(operators-1)))
	}
	return fixture.Request(fmt.Sprint("tenant-", i%100), fmt.Sprint("request-", i), registryNamespace, names...)
}

func (b *bench) apply(objects fixture.Objects) { check(b.cluster.Apply(b.ctx, objects)) }

func (b *bench) applyEach(from, to int, objects func(int) fixture.Objects) {
	var group errgroup.Group
	group.SetLimit(4)
	for i := from; i < to; i++ {
		group.Go(func() error { return b.cluster.Apply(b.ctx, objects(i)) })
	}
	check(group.Wait())
}

func (b *bench) createOperators() {
	log.Printf("Creating %d operators", operatorCount)
	b.apply(operators(operatorNamespace, operatorCount))
	b.apply(fixture.Installed(loneNamespace, loneOperator).
		Only("OperatorGroup", "CatalogSource", "OperandRegistry", "OperandRequest").
		With(realOperator(loneNamespace, loneOperator)))
	b.loneRequests = 1
}

// growTo adds requests, and has a manager write their conditions.
func (b *bench) growTo(count int) {
	log.Printf("Growing to %d requests", count)
	b.applyEach(b.requests, count, func(i int) fixture.Objects { return request(i, operatorNamespace, operatorCount) })
	b.requests = count
	b.repair()
}

// repair makes every operator healthy, and has a manager say so.
func (b *bench) repair() {
	b.apply(realOperator(operatorNamespace, sharedOperator).With(realOperator(loneNamespace, loneOperator)))
	manager := b.startManager()
	b.awaitStored(`"True" Succeeded`)
	check(manager.Stop())
}

// noiseNamespace puts a tenth right beside the operators.
func noiseNamespace(i int) string {
	if i%10 == 0 {
		return operatorNamespace
	}
	return fmt.Sprint("tenant-", i%100)
}

func (b *bench) createNoise() {
	log.Printf("Adding %d copied CSVs, %d Pods, %[2]d Deployments and %d objects of the operands' kinds",
		copiedCSVs, unrelatedWorkloads, unrelatedOperands)
	b.applyEach(0, unrelatedOperands, func(i int) fixture.Objects {
		return operand(operandKinds[i/10%len(operandKinds)], noiseNamespace(i), fmt.Sprint("other-", i), "")
	})
	original := realOperator(operatorNamespace, sharedOperator)
	b.applyEach(0, copiedCSVs, func(i int) fixture.Objects {
		return original.Only("ClusterServiceVersion").Patch("ClusterServiceVersion",
			`{metadata: {namespace: tenant-%d, name: %s.v1, labels: {olm.copiedFrom: %s}}, `+
				`status: {reason: Copied}}`, i%100, operatorName(i/100), operatorNamespace)
	})
	b.applyEach(0, unrelatedWorkloads, func(i int) fixture.Objects {
		const metadata = `{name: app-%[1]d, namespace: %[2]s, labels: {app: app-%[1]d}}`
		namespace := noiseNamespace(i)
		return fixture.Parse("apiVersion: v1\nkind: Pod\nmetadata: "+metadata+
			"\nspec: {containers: [{name: app, image: app}]}", i, namespace).
			With(original.Only("Deployment").Patch("Deployment", "{metadata: {labels: null}, status: null}").
				Patch("Deployment", "metadata: "+metadata, i, namespace))
	})
}
