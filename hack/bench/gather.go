package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

const gatheredNamespaces, podsPerNamespace, podsPerLog = 400, 100, 20

type gatherFigures struct {
	reading, unpacking time.Duration
	peakKiB            float64
}

// mustGather times the plugin on an archive that is mostly Pods, and that holds one fault whose cause is in a Pod.
func (b *bench) mustGather() (figures gatherFigures) {
	log.Print("Timing the plugin on a must-gather")
	archive := filepath.Join(b.cluster.Folder, "must-gather.tar.gz")
	writeMustGather(archive)
	command := func() *exec.Cmd {
		return exec.CommandContext(b.ctx, fixture.Path("bin", "kubectl-opreq"), "status", "-f", archive)
	}
	figures.reading, figures.unpacking = alternate(func() {
		if output, err := command().Output(); !bytes.Contains(output, []byte("ImagePullFailed")) {
			check(errors.Join(errors.New("the plugin has missed the fault in the must-gather"), err))
		}
	}, func() { check(exec.CommandContext(b.ctx, "gzip", "-dc", archive).Run()) })

	// The peak that the kernel reports at a child's exit includes this program's own,
	// so it is read while the child runs.
	plugin := must(testbed.Run(command()))
	for exited := false; !exited; _, exited = plugin.Exited() {
		if peak, err := memoryOf(plugin, "VmHWM"); err == nil {
			figures.peakKiB = peak
		}
		time.Sleep(5 * time.Millisecond)
	}
	if figures.peakKiB == 0 {
		check(errors.New("the plugin's memory could not be read"))
	}
	return figures
}

// writeMustGather has each Pod twice, as `oc adm inspect` has: in its namespace's list, and in a folder of its own.
func writeMustGather(path string) {
	file := must(os.Create(filepath.Clean(path)))
	packer := gzip.NewWriter(file)
	archive := tar.NewWriter(packer)
	add := func(content []byte, name string, args ...any) {
		check(archive.WriteHeader(&tar.Header{
			Name: "must-gather/namespaces/" + fmt.Sprintf(name, args...),
			Mode: 0o600,
			Size: int64(len(content)),
		}))
		must(archive.Write(content))
	}
	fault := fixture.Load("image-pull").Objects
	add(fault.Only("Pod").YAML(), "search/core/pods.yaml")
	add(fault.Without("Pod").YAML(), "search/objects.yaml")

	// Names and UIDs differ from pod to pod, so that the archive compresses as a real one does.
	random := rand.NewChaCha8([32]byte{})
	identifier := regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}|indexer-operator-\w+-\w+`)
	sample := bytes.TrimPrefix(fault.Only("Pod").YAML(), []byte("apiVersion: v1\nitems:\n"))
	sample = bytes.TrimSuffix(sample, []byte("kind: List\n"))
	for n := range gatheredNamespaces {
		namespace := fmt.Sprint("other", n)
		list := []byte("apiVersion: v1\nitems:\n")
		for p := range podsPerNamespace {
			item := identifier.ReplaceAllFunc(bytes.ReplaceAll(sample, []byte("namespace: search"),
				[]byte("namespace: "+namespace)), func([]byte) []byte {
				return fmt.Appendf(nil, "id%016x%016x", random.Uint64(), random.Uint64())
			})
			list = append(list, item...)
			if p%podsPerLog == 0 {
				add(containerLog(random), "%s/pods/pod%d/main/main/logs/current.log", namespace, p)
			}
			add(bytes.ReplaceAll(item[len("- "):], []byte("\n  "), []byte("\n")),
				"%s/pods/pod%[2]d/pod%[2]d.yaml", namespace, p)
		}
		add(append(list, "kind: PodList\n"...), "%s/core/pods.yaml", namespace)
	}
	check(errors.Join(archive.Close(), packer.Close(), file.Close()))
}

func containerLog(random rand.Source) (log []byte) {
	for range 1000 {
		log = fmt.Appendf(log, `2026-01-31T12:00:00.%09dZ {"level":"info","msg":"Reconciling the `+
			`object","controller":"widget","reconcileID":"%016x"}`+"\n", random.Uint64()%1e9, random.Uint64())
	}
	return log
}
