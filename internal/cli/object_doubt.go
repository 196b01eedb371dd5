package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/opreqstatus/opreq-status/internal/live"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// doubtAboutPrefix returns an error unless the first part of a name is known to mean what it was taken for.
// A misspelled kind looks like a namespace with no request, and so like a deletion that has finished.
func (s *session) doubtAboutPrefix() error {
	word := s.prefix
	isNamespace := s.kinds == nil && !s.subscriptions && s.namespace == word
	isCustomKind := s.kinds != nil && !view.HasOwnType(s.kinds[0].GroupKind())
	if !isNamespace && !isCustomKind {
		return nil
	}
	config, err := s.kubeconfig.ToRESTConfig()
	if err != nil {
		return err
	}
	config = rest.CopyConfig(config)
	config.Timeout = live.FirstAnswer
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	if _, _, err := client.ServerGroupsAndResources(); mayHideKind(err, word) {
		return fmt.Errorf("%q may be a kind that the cluster fails to list: %s; "+
			"write KIND.GROUP/NAME, or NAME with -n", word, live.Describe(err))
	}
	if !isNamespace {
		return nil
	}
	if _, err := client.CoreV1().Namespaces().Get(s.command.Context(), word, metav1.GetOptions{}); err != nil {
		return fmt.Errorf("the cluster has no kind %q, and it is not known as a namespace: %s; "+
			"for a request, write NAME with -n", word, live.Describe(err))
	}
	return nil
}

// mayHideKind reports whether an error of discovery is about a group that the word may mean.
func mayHideKind(err error, word string) bool {
	failed, isPartial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if !isPartial {
		return err != nil
	}
	group := schema.ParseGroupResource(strings.ToLower(word)).Group
	return slices.ContainsFunc(slices.Collect(maps.Keys(failed)), func(version schema.GroupVersion) bool {
		return strings.HasPrefix(version.Group, group)
	})
}
