package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/view"
)

// scope is which requests, or Subscriptions, a command is about.
type scope struct {
	allNamespaces bool
	labels        string

	// namespace is empty for all.
	namespace, name string
	selector        labels.Selector
	// kinds is set if the subject is any other object. Several groups may have a kind of that name.
	kinds          []schema.GroupVersionKind
	acceptsObjects bool
	// prefix is the first part of a name of two parts.
	prefix string
}

func (s *scope) bind(a *app, command *cobra.Command) {
	command.Args = cobra.MaximumNArgs(1)
	command.ValidArgsFunction = a.completeRequests
	command.Flags().BoolVarP(&s.allNamespaces, "all-namespaces", "A", false, "Look in every namespace")
	command.Flags().StringVarP(&s.labels, "selector", "l", "", "Only those that match this label `selector`")
}

// resolve takes the namespace as kubectl does, except that files count whole unless -n is given.
func (s *scope) resolve(a *app, args []string, fromFiles bool) (err error) {
	if len(args) > 0 {
		s.name = args[0]
	}
	s.selector, err = labels.Parse(s.labels)
	if err != nil {
		return fmt.Errorf("--selector: %w", err)
	}
	switch {
	case s.allNamespaces:
	case fromFiles:
		s.namespace = *a.kubeconfig.Namespace
	default:
		s.namespace, _, err = a.kubeconfig.ToRawKubeConfigLoader().Namespace()
	}
	return err
}

var errLoading = errors.New("still loading")

// gapError is a list of the subjects that failed.
type gapError struct{ *view.Gap }

func (e gapError) Error() string { return e.String() }

// pick keeps the objects in scope. It fails if the cluster would not list them.
func pick[T metav1.Object](s *scope, objects []T, gap *view.Gap) ([]T, error) {
	switch {
	case gap == nil, gap.Obstacle == view.NotCollected,
		len(objects) > 0 && (gap.Obstacle == view.Unreadable || gap.IsOutage()):
	case gap.Obstacle == view.Loading:
		return nil, errLoading
	default:
		return nil, gapError{gap}
	}
	return slices.DeleteFunc(objects, func(object T) bool {
		return cmp.Or(s.name, object.GetName()) != object.GetName() ||
			!s.selector.Matches(labels.Set(object.GetLabels()))
	}), nil
}

// nothingFound is the error for the case that nothing is in scope.
func (s *scope) nothingFound(source view.Source, kind schema.GroupVersionKind) error {
	_, gap := source.Read(view.Query{Kind: kind, Namespace: s.namespace})
	if gap != nil && gap.Obstacle == view.NotServed {
		return errors.New(gap.String())
	}
	what := "no " + kind.Kind
	if s.name != "" {
		what += " named " + s.name
	}
	if s.labels != "" {
		what += " that matches " + s.labels
	}
	if s.namespace == "" {
		return errors.New("found " + what)
	}
	return fmt.Errorf("found %s in namespace %s; -A looks in all", what, s.namespace)
}
