package cli

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
)

// A shell waits for a completion, so a slow cluster gives none.
const completionTimeout = 5 * time.Second

func completions(names []string, prefix string) ([]string, cobra.ShellCompDirective) {
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) }),
		cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeRequests(
	command *cobra.Command,
	args []string,
	prefix string,
) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return completions(nil, prefix)
	}
	ctx, cancel := context.WithTimeout(context.Background(), completionTimeout)
	defer cancel()
	command.SetContext(ctx)
	requests, _ := (&session{app: a, command: command}).listRequests(nil)
	var names []string
	for _, request := range requests {
		names = append(names, request.Name)
	}
	return completions(names, prefix)
}

func (a *app) completeKubeconfigFlags(root *cobra.Command) error {
	return errors.Join(
		root.RegisterFlagCompletionFunc("context",
			func(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
				config, _ := a.kubeconfig.ToRawKubeConfigLoader().RawConfig()
				return completions(slices.Sorted(maps.Keys(config.Contexts)), prefix)
			}),
		root.RegisterFlagCompletionFunc("namespace",
			func(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
				return completions(a.namespaceNames(), prefix)
			}),
	)
}

func (a *app) namespaceNames() (names []string) {
	config, err := a.kubeconfig.ToRESTConfig()
	if err != nil {
		return nil
	}
	client, err := corev1.NewForConfig(config)
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), completionTimeout)
	defer cancel()
	list, err := client.Namespaces().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil
	}
	for _, namespace := range list.Items {
		names = append(names, namespace.Name)
	}
	return names
}
