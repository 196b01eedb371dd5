package testbed

import (
	"context"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
)

// AggregateRoles fills our aggregated ClusterRole.
func (c *Cluster) AggregateRoles(ctx context.Context) error {
	return c.Aggregate(ctx, "opreq-status-operands")
}

// Aggregate fills an aggregated ClusterRole, as kube-controller-manager would.
func (c *Cluster) Aggregate(ctx context.Context, name string) error {
	roles := c.Client.RbacV1().ClusterRoles()
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		aggregated, err := roles.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		aggregated.Rules = nil
		for _, selector := range aggregated.AggregationRule.ClusterRoleSelectors {
			parts, err := roles.List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(&selector)})
			if err != nil {
				return err
			}
			for _, part := range parts.Items {
				aggregated.Rules = append(aggregated.Rules, part.Rules...)
			}
		}
		_, err = roles.Update(ctx, aggregated, metav1.UpdateOptions{})
		return err
	})
}

// As returns the credentials of a ServiceAccount.
func (c *Cluster) As(ctx context.Context, namespace, name string) (*rest.Config, error) {
	const week = 7 * 24 * 60 * 60
	request := &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(week))},
	}
	token, err := c.Client.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, name, request, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	config := rest.AnonymousClientConfig(c.Config)
	config.BearerToken = token.Status.Token
	return config, nil
}

// AsManager returns the credentials that install.yaml gives the manager.
func (c *Cluster) AsManager(ctx context.Context) (*rest.Config, error) {
	return c.As(ctx, "opreq-status", "opreq-status")
}
