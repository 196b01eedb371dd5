package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// startKinds have a type of their own, and a command can start from them. Any custom kind will do too.
var startKinds = []schema.GroupVersionKind{
	view.DeploymentKind,
	view.StatefulSetKind,
	view.JobKind,
	view.PodKind,
	view.ClaimKind,
	view.BindInfoKind,
	view.ScopeKind,
	view.CSVKind,
	view.InstallPlanKind,
	view.CatalogKind,
}

var shortNames = map[string]string{
	"csv": "clusterserviceversion", "ip": "installplan", "catsrc": "catalogsource", "sub": "subscription",
}

func (s *session) acceptObjects() {
	s.acceptsObjects = true
	s.command.ValidArgsFunction = s.completeObjects
}

// resolveSlash reads a name of two parts as NAMESPACE/REQUEST if there is such a request or no such kind,
// and else as KIND/NAME.
func (s *session) resolveSlash() error {
	first, name, hasSlash := strings.Cut(s.name, "/")
	if !hasSlash {
		return nil
	}
	s.prefix = first
	s.name = name
	if first == "" || name == "" || strings.Contains(name, "/") {
		return errors.New("write the name as NAME, NAMESPACE/NAME or KIND/NAME")
	}
	var kinds []schema.GroupVersionKind
	if request, _ := (&view.View{Source: s.source}).Request(first, name); request == nil {
		kinds = s.kindsCalled(first)
	}
	switch {
	case len(kinds) == 0:
		s.namespace = first
	case kinds[0].GroupKind() == view.RequestKind.GroupKind():
	case !s.acceptsObjects:
		return fmt.Errorf("%s takes only an OperandRequest; `kubectl opreq status` takes any kind", s.command.Name())
	case slices.Contains(kinds, view.SubscriptionKind):
		s.subscriptions = true
	case !slices.Contains(startKinds, kinds[0]) && !view.IsCustom(kinds[0].GroupKind()):
		return fmt.Errorf(
			"a %s has no health to follow; start from a request, a Subscription, a CSV, an InstallPlan, "+
				"a CatalogSource, a workload or a custom resource",
			kinds[0].Kind)
	default:
		s.kinds = kinds
	}
	return nil
}

// kindsCalled takes a kind as kubectl does: singular or plural, with or without its group.
// Only a cluster knows the short names of other kinds than OLM's.
func (s *session) kindsCalled(word string) (kinds []schema.GroupVersionKind) {
	asked := schema.ParseGroupResource(strings.ToLower(word))
	var found []schema.GroupVersionKind
	if s.input != nil {
		asked.Resource = cmp.Or(shortNames[asked.Resource], asked.Resource)
		for _, kind := range slices.Concat(startKinds,
			[]schema.GroupVersionKind{view.RequestKind, view.SubscriptionKind}, s.input.Snapshot.Kinds()) {
			plural, singular := meta.UnsafeGuessKindToResource(kind)
			if (asked.Resource == plural.Resource || asked.Resource == singular.Resource) &&
				strings.HasPrefix(kind.Group, asked.Group) {
				found = append(found, kind)
			}
		}
	} else if mapper, err := s.kubeconfig.ToRESTMapper(); err == nil {
		found, _ = mapper.KindsFor(asked.WithVersion("")) // With no match, the word is a namespace.
	}
	for _, kind := range found {
		if !slices.ContainsFunc(kinds,
			func(earlier schema.GroupVersionKind) bool { return earlier.GroupKind() == kind.GroupKind() }) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

type startObject struct {
	odlm.Resource
	Operand *view.Operand
}

// objects finds those in scope. A kind that cannot be read is an error only if no other kind has the object.
func (s *session) objects(v *view.View) (found []startObject, err error) {
	for _, kind := range s.kinds {
		candidates, gap := v.Any(kind, s.namespace, s.name)
		candidates, unread := pick(&s.scope, candidates, gap)
		err = cmp.Or(err, unread)
		for _, candidate := range candidates {
			resource := odlm.ResourceOf(kind, candidate.GetNamespace(), candidate.GetName())
			if operand, _ := v.Operand(resource); operand != nil {
				found = append(found, startObject{resource, operand})
			}
		}
	}
	if len(found) > 0 {
		return found, nil
	}
	return nil, err
}

func (s *session) completeObjects(
	command *cobra.Command,
	args []string,
	prefix string,
) ([]string, cobra.ShellCompDirective) {
	word, _, hasSlash := strings.Cut(prefix, "/")
	if !hasSlash || len(args) > 0 {
		return s.completeRequests(command, args, prefix)
	}
	ctx, cancel := context.WithTimeout(context.Background(), completionTimeout)
	defer cancel()
	command.SetContext(ctx)
	var names []string
	if s.open(nil) == nil {
		for _, kind := range s.kindsCalled(word) {
			if view.Reads(kind.GroupKind()) {
				objects, _ := (&view.View{Source: s.source}).Any(kind, s.namespace, "")
				for _, object := range objects {
					names = append(names, word+"/"+object.GetName())
				}
			}
		}
	}
	return completions(names, prefix)
}
