// Package testbed runs a real API server and the built manager, for the tests, the demo and the benchmark.
package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-logr/logr"
	olmcrds "github.com/operator-framework/api/crds"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

// Cluster is kube-apiserver and etcd on loopback. No controller runs in it.
type Cluster struct {
	Config  *rest.Config
	Client  *kubernetes.Clientset
	Dynamic *dynamic.DynamicClient
	// Kubeconfig is the path of an administrator's.
	Kubeconfig string
	// Folder is removed with the cluster.
	Folder string

	env *envtest.Environment
	// ensured holds the namespaces and operand kinds that have been created.
	mutex   sync.Mutex
	ensured map[string]bool
}

var silenceLibraries = sync.OnceFunc(func() {
	ctrllog.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
})

// Start starts a cluster with no CRDs.
func Start() (*Cluster, error) {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		return nil, errors.New(
			"KUBEBUILDER_ASSETS is not set: use make, or export KUBEBUILDER_ASSETS=$(hack/envtest.sh)")
	}
	silenceLibraries()
	folder, err := os.MkdirTemp("", "opreq-status-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Folder: folder, ensured: map[string]bool{}, env: &envtest.Environment{
		// Never a cluster that the environment points to.
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: 2 * time.Minute, ControlPlaneStopTimeout: time.Minute,
	}}
	server := c.env.ControlPlane.GetAPIServer()
	server.CertDir = folder
	server.Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").
		Set("shutdown-watch-termination-grace-period", "1s")
	c.Config, err = c.env.Start()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting the API server: %w", err), c.Stop())
	}
	c.Config.QPS = -1
	c.Config.WarningHandler = rest.NoWarnings{}
	c.Client = kubernetes.NewForConfigOrDie(c.Config)
	c.Dynamic = dynamic.NewForConfigOrDie(c.Config)
	c.Kubeconfig, err = c.WriteKubeconfig(c.Config, "default")
	if err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// StartComplete starts a cluster with OLM's and ODLM's CRDs, and with install.yaml applied.
func StartComplete(ctx context.Context) (*Cluster, error) {
	c, err := Start()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(c.InstallOLM(), c.InstallODLM(), c.Apply(ctx, fixture.File("install.yaml"))); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// Stop ends the cluster's processes and removes its files.
func (c *Cluster) Stop() error { return errors.Join(c.env.Stop(), os.RemoveAll(c.Folder)) }

// StopAPIServer leaves etcd running.
func (c *Cluster) StopAPIServer() error { return c.env.ControlPlane.APIServer.Stop() }

// RestartAPIServer starts it again at the same address.
func (c *Cluster) RestartAPIServer() error { return c.env.ControlPlane.APIServer.Start() }

func (c *Cluster) installCRDs(options envtest.CRDInstallOptions) error {
	options.MaxTime = time.Minute
	_, err := envtest.InstallCRDs(c.Config, options)
	return err
}

// InstallOLM installs OLM's own CRDs, and a stand-in for its package server.
func (c *Cluster) InstallOLM() error {
	return c.installCRDs(envtest.CRDInstallOptions{
		CRDs:  olmCRDs(),
		Paths: []string{fixture.Path("testdata", "crds", "packages.yaml")},
	})
}

// The library hands out its own copies, from a cache that has no lock.
var loadOLMCRDs = sync.OnceValue(func() []*apiextensionsv1.CustomResourceDefinition {
	return []*apiextensionsv1.CustomResourceDefinition{
		olmcrds.Subscription(), olmcrds.InstallPlan(), olmcrds.ClusterServiceVersion(),
		olmcrds.OperatorGroup(), olmcrds.CatalogSource(), olmcrds.OperatorCondition(),
	}
})

func olmCRDs() (crds []*apiextensionsv1.CustomResourceDefinition) {
	for _, crd := range loadOLMCRDs() {
		crds = append(crds, crd.DeepCopy())
	}
	return crds
}

// InstallODLM installs our minimal CRDs, or those in the folder that ODLM_CRDS names.
func (c *Cluster) InstallODLM() error {
	path := os.Getenv("ODLM_CRDS")
	if path == "" {
		path = fixture.Path("testdata", "crds", "odlm.yaml")
	}
	return c.installCRDs(envtest.CRDInstallOptions{Paths: []string{path}, ErrorIfPathMissing: true})
}

// WriteKubeconfig writes a kubeconfig into the cluster's folder and returns its path.
func (c *Cluster) WriteKubeconfig(config *rest.Config, namespace string) (string, error) {
	file, err := os.CreateTemp(c.Folder, "kubeconfig-")
	if err != nil {
		return "", err
	}
	const name = "testbed"
	return file.Name(), errors.Join(file.Close(), clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{name: {
			Server:                   config.Host,
			CertificateAuthorityData: config.CAData,
		}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{name: {
			ClientCertificateData: config.CertData,
			ClientKeyData:         config.KeyData,
			Token:                 config.BearerToken,
		}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	}, file.Name()))
}

// Kubectl returns a command of the real kubectl, as the administrator, that finds plugins in pluginFolder.
func (c *Cluster) Kubectl(ctx context.Context, pluginFolder string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"), args...)
	command.Env = append(os.Environ(),
		"KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+filepath.Join(c.Folder, "cache"),
		"PATH="+pluginFolder+string(os.PathListSeparator)+os.Getenv("PATH"))
	return command
}
