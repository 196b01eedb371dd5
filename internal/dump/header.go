package dump

import (
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
)

// Every later release must read this version and the earlier ones whole. Add fields; never change or drop one.
var headerKind = schema.GroupVersionKind{Group: "opreq-status", Version: "v2", Kind: "DumpHeader"}

// Header is the first document of a dump.
type Header struct {
	metav1.TypeMeta `json:",inline"`
	Time            time.Time `json:"time"`
	Build           string    `json:"build"`
	// WithOLM and WithoutOLM record --olm=true and --olm=false.
	WithOLM                  bool   `json:"withOLM,omitempty"`
	WithoutOLM               bool   `json:"withoutOLM,omitempty"`
	ClusterOperatorNamespace string `json:"clusterOperatorNamespace"`
	// Collected lists each read. Whatever the dump lacks of those did not exist.
	Collected []Collection `json:"collected"`
	// APIs is empty if discovery failed.
	APIs []API `json:"apis,omitempty"`
	// KubernetesVersion is empty if it could not be read.
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`
	// Logs holds the lines that the rows quote.
	Logs []Quotation `json:"logs,omitempty"`
}

// Collection is one read of one kind in one namespace.
type Collection struct {
	Group         string `json:"group,omitempty"`
	Kind          string `json:"kind"`
	Namespace     string `json:"namespace"`
	view.Coverage `json:",inline"`
	// Failed and Detail say why it could not be read after all.
	Failed view.Obstacle `json:"failed,omitempty"`
	Detail string        `json:"detail,omitempty"`
}

// API is one served group and version. Kinds is missing if it did not answer discovery.
type API struct {
	GroupVersion string   `json:"groupVersion"`
	Kinds        []string `json:"kinds,omitempty"`
}

func (in *Input) readHeader(kind schema.GroupVersionKind, raw []byte, line int) (*Header, error) {
	if kind.Kind != headerKind.Kind || (kind.Version != headerKind.Version && kind.Version != firstVersion) {
		return nil, errorAt(line,
			"the dump's header is %s %s, which only a newer kubectl-opreq can read", kind.GroupVersion(), kind.Kind)
	}
	header := &Header{}
	if err := json.Unmarshal(raw, header); err != nil {
		return nil, errorAt(line, "the dump's header cannot be read: %v", err)
	}
	if kind.Version == firstVersion {
		header.migrateFirstVersion()
	}
	in.headers = append(in.headers, header)
	in.Taken = when.Latest(in.Taken, header.Time)
	if in.Header == nil || !header.Time.Before(in.Header.Time) {
		in.Header = header
	}
	for _, c := range header.Collected {
		kind := schema.GroupKind{Group: c.Group, Kind: c.Kind}
		if c.Failed == "" {
			in.Snapshot.MarkRead(kind, c.Namespace, c.Coverage)
		} else {
			in.Snapshot.MarkGap(view.Gap{Obstacle: c.Failed, Kind: kind, Namespace: c.Namespace, Detail: c.Detail})
		}
	}
	if in.Header != header || len(header.APIs) == 0 {
		return header, nil
	}
	in.Snapshot.APIs = map[schema.GroupVersion][]string{}
	for _, api := range header.APIs {
		in.Snapshot.APIs[schema.FromAPIVersionAndKind(api.GroupVersion, "").GroupVersion()] = api.Kinds
	}
	return header, nil
}
