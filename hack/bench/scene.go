package main

import (
	"fmt"
	"log"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

const (
	small, large        = 100, 1000
	operatorCount       = 50
	operatorsPerRequest = 10
	copiedCSVs          = 500
	unrelatedWorkloads  = 3000

	// All requests share the operator that storms fail, in operatorNamespace.
	operatorNamespace = "operators"
	sharedOperator    = "operator-0"
	// The lone request has a namespace and an operator to itself.
	loneNamespace, loneOperator = "lone", "lone-operator"
)

func operatorName(i int) string { return fmt.Sprint("operator-", i) }

// realOperator pads a CSV to about 110 KB, and its plan to 40 steps of 1 KB.
func realOperator(namespace, name string) fixture.Objects {
	var steps []string
	for i := range 40 {
		steps = append(steps, fmt.Sprintf(`{resolving: %s.v1, status: Created, resource: {group: "", version: v1, kind: ConfigMap, name: step-%d, sourceName: catalog, sourceNamespace: %s, manifest: %s}}`,
			name, i, namespace, strings.Repeat("m", 1000)))
	}
	return fixture.Operator(namespace, name).
		Patch("ClusterServiceVersion", `spec: {description: %s, icon: [{mediatype: image/png, base64data: %s}]}`, strings.Repeat("words ", 10000), strings.Repeat("A", 50000)).
		Patch("InstallPlan", `status: {plan: [%s]}`, strings.Join(steps, ", "))
}

func operators(namespace string, count int) fixture.Objects {
	objects := fixture.Namespace(namespace)
	var names []string
	for i := range count {
		names = append(names, operatorName(i))
		objects = objects.With(realOperator(namespace, names[i]))
	}
	return objects.With(fixture.Registry(namespace, names...))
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
	b.apply(fixture.Installed(loneNamespace, loneOperator).Only("OperatorGroup", "CatalogSource", "OperandRegistry", "OperandRequest").
		With(realOperator(loneNamespace, loneOperator)))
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

func (b *bench) createNoise() {
	log.Printf("Adding %d copied CSVs, %d Pods and %[2]d Deployments", copiedCSVs, unrelatedWorkloads)
	original := realOperator(operatorNamespace, sharedOperator)
	b.applyEach(0, copiedCSVs, func(i int) fixture.Objects {
		return original.Only("ClusterServiceVersion").Patch("ClusterServiceVersion",
			`{metadata: {namespace: tenant-%d, name: %s.v1, labels: {olm.copiedFrom: %s}}, status: {reason: Copied}}`, i%100, operatorName(i/100), operatorNamespace)
	})
	b.applyEach(0, unrelatedWorkloads, func(i int) fixture.Objects {
		const metadata = `{name: app-%[1]d, namespace: %[2]s, labels: {app: app-%[1]d}}`
		// A tenth are right beside the operators.
		namespace := fmt.Sprint("tenant-", i%100)
		if i%10 == 0 {
			namespace = operatorNamespace
		}
		return fixture.Parse("apiVersion: v1\nkind: Pod\nmetadata: "+metadata+"\nspec: {containers: [{name: app, image: app}]}", i, namespace).
			With(original.Only("Deployment").Patch("Deployment", "{metadata: {labels: null}, status: null}").Patch("Deployment", "metadata: "+metadata, i, namespace))
	})
}
