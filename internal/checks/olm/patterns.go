package olm

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/finding"
)

// These patterns read OLM's messages.
// Where none matches, the caller gives its stage's general reason and quotes the message.

const (
	lastWord = `([^\s,\]]+)`
	quoted   = `"(?:[^"\\]|\\.)*"`
	// A resolver's message can be megabytes long, and repeats itself long before that.
	maxParsed = 64 << 10
)

var (
	noCatalog = regexp.MustCompile(
		`no operators found from catalog (\S*) in namespace (\S*) referenced by subscription ` + lastWord)
	noPackage = regexp.MustCompile(`no operators found in package (\S*) in the catalog referenced by subscription ` +
		lastWord)
	noChannel = regexp.MustCompile(
		`no operators found in channel (\S*) of package \S+ in the catalog referenced by subscription ` + lastWord)
	noStart = regexp.MustCompile(
		`no operators found with name (\S+) in channel \S* of package \S+ in the catalog referenced by ` +
			`subscription ` + lastWord)

	subscriptionClause = regexp.MustCompile(`\bsubscription (\S+) (?:exists|requires)\b`)
	orphanClause       = regexp.MustCompile(
		`clusterserviceversion (\S+) exists and is not referenced by a subscription`)
	rivalAPIClause   = regexp.MustCompile(` provide (\S+ \([^\s)]*\))`)
	conflictClause   = regexp.MustCompile(`originate from package|conflicts with|permits at most`)
	dependencyClause = regexp.MustCompile(`bundle (\S+) requires an operator (with constraint: ` + quoted +
		` and message: ` + quoted + `|(?:providing an API with group: \S*, version: \S*, kind: )?[^,]+)`)
	deprecatedClause = regexp.MustCompile(`bundle (\S+) is deprecated`)
	brokenChannel    = regexp.MustCompile(
		`(?:no channel heads|a cycle exists|replacement chains?|multiple channel heads).* in channel "[^"]*" of ` +
			`package "([^"]*)"`)
	unreadableCSV     = regexp.MustCompile(`@existing.* csv "([^"]+)"`)
	rpcCode           = regexp.MustCompile(`rpc error: code = (\w+)`)
	noCandidateClause = regexp.MustCompile(`has a dependency without any candidates`)
	clauseStart       = regexp.MustCompile(
		`, (subscription |bundle |clusterserviceversion |no operators |[^\s,]+/[^\s,]+ and )`)

	catalogByNamespace = regexp.MustCompile(`error using catalogsource ([^\s/]+)/([^\s:]+)`)
	catalogByName      = regexp.MustCompile(`failed to populate resolver cache from source ([^\s/]+)/([^\s:]+)`)
	catalogInNamespace = regexp.MustCompile(`error using catalog (\S+) \(in namespace ([^\s)]+)\)`)

	bundlePullFailure = regexp.MustCompile(`(?i)pull failed|failed to pull|ImagePullBackOff|ErrImagePull`)
	unpackFailure     = regexp.MustCompile(`(?i)bundle unpacking failed`)

	planNamesAPI  = regexp.MustCompile(`GroupVersionKind (\S*), Kind=(\w+) not found on the cluster`)
	planNamesKind = regexp.MustCompile(`(?i)Unable to find GVK in discovery: (\S*) (\S+) (\w+)`)
	webhookDenial = regexp.MustCompile(`admission webhook "[^"]*" denied the request`)
	planLacksAPI  = regexp.MustCompile(
		`the server could not find the requested resource|api-server resource not found|no matches for ` +
			`kind|GroupVersion "[^"]*" not found`)
	planWebhookDown = regexp.MustCompile(`conversion webhook for .* failed`)
	planCRDRejected = regexp.MustCompile(
		`(?i)error validating existing CRs|error validating custom resource against new schema`)
	planStoredVersion  = regexp.MustCompile(`risk of data loss|must appear in spec\.versions`)
	planForbidden      = regexp.MustCompile(`\bis forbidden:`)
	planAccountMissing = regexp.MustCompile(`(?i)make sure the service account exists`)
	planNoGroup        = regexp.MustCompile(`no operator group found`)
	planManyGroups     = regexp.MustCompile(`more than one operator group`)

	rejectedDeployment = regexp.MustCompile(
		`[Dd]eployments?\.(?:apps|extensions) "([^"]+)"|\bDeployment[ /](?:[a-z0-9-]+/)?"?([a-z0-9][a-z0-9.-]*)`)
	apiServiceWait = regexp.MustCompile(`(?i)api ?services? not installed`)
	minKubeVersion = regexp.MustCompile(`minKubeVersion`)
	notUpgradeable = regexp.MustCompile(`^(?i:(?:the )?operator is not upgradeable: )+`)
)

// missing is what the resolver could not find for a Subscription.
type missing int

const (
	nothingMissing missing = iota
	missingCatalog
	missingPackage
	missingChannel
	missingStartingCSV
)

// resolverMessage is a ResolutionFailed message in parts.
// OLM's order of the clauses changes from run to run, and means nothing.
type resolverMessage struct {
	// subscriptions are all that the message names, sorted.
	subscriptions []string
	catalogs      []types.NamespacedName
	orphans       []string
	rivalAPI      string
	// needs describes the dependencies, unless they exist and conflict.
	needs []string

	missing missing
	// missingName is the catalog, package, channel or CSV that missingFor asks for.
	missingName, missingFor string

	// sorted is the message with its clauses in a fixed order.
	sorted string
}

func parseResolver(message string) resolverMessage {
	message = message[:min(len(message), maxParsed)]
	parsed := resolverMessage{
		subscriptions: sortedMatches(subscriptionClause, message),
		orphans:       sortedMatches(orphanClause, message),
		catalogs:      parseCatalogs(message),
		sorted:        sortClauses(message),
	}
	if apis := sortedMatches(rivalAPIClause, message); len(apis) > 0 {
		parsed.rivalAPI = apis[0]
	}
	if parsed.rivalAPI == "" && !conflictClause.MatchString(message) {
		for _, m := range dependencyClause.FindAllStringSubmatch(message, -1) {
			parsed.needs = append(parsed.needs, "bundle "+m[1]+" needs an operator "+m[2])
		}
		slices.Sort(parsed.needs)
		if len(parsed.needs) == 0 && noCandidateClause.MatchString(message) {
			parsed.needs = []string{"a dependency has no candidates"}
		}
		if deprecated := sortedMatches(deprecatedClause, message); len(deprecated) > 0 && len(parsed.needs) > 0 {
			parsed.needs = append(parsed.needs, "OLM does not install the deprecated bundle "+finding.Names(deprecated))
		}
	}
	for i, pattern := range []*regexp.Regexp{noCatalog, noPackage, noChannel, noStart} {
		if m := pattern.FindStringSubmatch(message); m != nil {
			parsed.missing = missingCatalog + missing(i)
			parsed.missingName = m[1]
			parsed.missingFor = m[len(m)-1]
			break
		}
	}
	return parsed
}

func sortedMatches(pattern *regexp.Regexp, message string) []string {
	var all []string
	for _, m := range pattern.FindAllStringSubmatch(message, -1) {
		all = append(all, m[1])
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func parseCatalogs(message string) []types.NamespacedName {
	var catalogs []types.NamespacedName
	for _, m := range catalogByNamespace.FindAllStringSubmatch(message, -1) {
		catalogs = append(catalogs, types.NamespacedName{Namespace: m[1], Name: m[2]})
	}
	for _, m := range slices.Concat(catalogByName.FindAllStringSubmatch(message, -1),
		catalogInNamespace.FindAllStringSubmatch(message, -1)) {
		catalogs = append(catalogs, types.NamespacedName{Namespace: m[2], Name: m[1]})
	}
	// The CSVs of the namespace itself are a source too, and no CatalogSource.
	catalogs = slices.DeleteFunc(catalogs, func(c types.NamespacedName) bool { return c.Name == "@existing" })
	slices.SortFunc(catalogs, func(a, b types.NamespacedName) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(catalogs)
}

var clausePair = regexp.MustCompile(`^([^\s,]+) and ([^\s,]+) `)

func sortClauses(message string) string {
	const prefix = "constraints not satisfiable: "
	body, ok := strings.CutPrefix(message, prefix)
	if !ok {
		return message
	}
	clauses := strings.Split(clauseStart.ReplaceAllString(body, "\n$1"), "\n")
	for i, clause := range clauses {
		if m := clausePair.FindStringSubmatch(clause); m != nil && m[1] > m[2] {
			clauses[i] = m[2] + " and " + m[1] + " " + clause[len(m[0]):]
		}
	}
	slices.Sort(clauses)
	return prefix + strings.Join(clauses, ", ")
}

// apiNamedIn returns the API that newer OLM says it could not find.
func apiNamedIn(message string) (schema.GroupVersionKind, bool) {
	if m := planNamesKind.FindStringSubmatch(message); m != nil {
		return schema.GroupVersionKind{Group: m[1], Version: m[2], Kind: m[3]}, true
	}
	m := planNamesAPI.FindStringSubmatch(message)
	if m == nil {
		return schema.GroupVersionKind{}, false
	}
	return schema.FromAPIVersionAndKind(m[1], m[2]), true
}

// deploymentsNamedIn returns what may be the names of Deployments in a CSV's message.
func deploymentsNamedIn(csvMessage string) (deployments []string) {
	for _, m := range rejectedDeployment.FindAllStringSubmatch(csvMessage, -1) {
		deployments = append(deployments, m[1]+m[2])
	}
	return deployments
}
