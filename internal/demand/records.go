package demand

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/odlm"
)

// firstVersionMark is what ODLM 1.x records in place of a channel. Its key has no operand.
const firstVersionMark = "true"

// Record is ODLM's note, in a Subscription's annotations, that a request uses it for one operand.
type Record struct {
	// Key is NAMESPACE.REQUEST.OPERAND.
	Key string
	// Channel is empty if ODLM has found none.
	Channel string
	// Namespace is where the request wants the operator, and Config names its service of the config.
	// Older ODLM writes neither, and older dumps lack both.
	Namespace, Config string
}

// RecordKey names the record of a request's operand.
func RecordKey(request *odlm.Request, operand string) string {
	return request.Namespace + "." + request.Name + "." + operand
}

// Records lists those of a Subscription, by key.
func Records(sub *olm.Subscription) []Record {
	return slices.SortedFunc(EachRecord(sub), func(a, b Record) int { return cmp.Compare(a.Key, b.Key) })
}

// EachRecord yields them in no order.
func EachRecord(sub *olm.Subscription) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for annotation := range sub.Annotations {
			key, isRecord := strings.CutSuffix(annotation, odlm.ChannelAnnotationSuffix)
			if !isRecord {
				continue
			}
			if record, _ := RecordAt(sub, key); !yield(record) {
				return
			}
		}
	}
}

// RecordAt finds one record.
func RecordAt(sub *olm.Subscription, key string) (record Record, found bool) {
	record.Key = key
	record.Channel, found = sub.Annotations[key+odlm.ChannelAnnotationSuffix]
	record.Namespace = sub.Annotations[key+odlm.NamespaceAnnotationSuffix]
	record.Config = sub.Annotations[key+odlm.ConfigAnnotationSuffix]
	return record, found
}

// Operand is the last part of the key, as ODLM reads it.
func (r Record) Operand() string { return r.Key[strings.LastIndex(r.Key, ".")+1:] }

// IsOfFirstVersion reports whether ODLM 1.x has written the record.
func (r Record) IsOfFirstVersion() bool { return r.Channel == firstVersionMark }

// WriteTo stores the record on a Subscription that the caller owns.
func (r Record) WriteTo(sub *olm.Subscription) {
	metav1.SetMetaDataAnnotation(&sub.ObjectMeta, r.Key+odlm.ChannelAnnotationSuffix, r.Channel)
	sub.Annotations[r.Key+odlm.NamespaceAnnotationSuffix] = r.Namespace
	sub.Annotations[r.Key+odlm.ConfigAnnotationSuffix] = r.Config
}

// RemoveFrom takes the record off a Subscription that the caller owns.
func (r Record) RemoveFrom(sub *olm.Subscription) {
	delete(sub.Annotations, r.Key+odlm.ChannelAnnotationSuffix)
	delete(sub.Annotations, r.Key+odlm.NamespaceAnnotationSuffix)
	delete(sub.Annotations, r.Key+odlm.ConfigAnnotationSuffix)
}

// NewRecord is what ODLM writes for the service.
func (s *Service) NewRecord(channel string) Record {
	return Record{
		Key:       RecordKey(s.Request, s.Operand.Name),
		Channel:   channel,
		Namespace: s.Namespace,
		Config:    cmp.Or(s.Entry.ConfigName, s.Entry.Name),
	}
}

// Record finds the service's own. The service must have a Subscription.
func (s *Service) Record() (record Record, found bool) {
	return RecordAt(s.Subscription(), RecordKey(s.Request, s.Operand.Name))
}

// IsRecorded reports whether any version of ODLM has recorded the request's operand on the Subscription.
func IsRecorded(sub *olm.Subscription, request *odlm.Request, operand string) bool {
	_, found := RecordAt(sub, RecordKey(request, operand))
	return found || ServedByFirstVersion(request, sub)
}

// ServedByFirstVersion reports whether ODLM 1.x has recorded the request on the Subscription.
func ServedByFirstVersion(request *odlm.Request, sub *olm.Subscription) bool {
	record, _ := RecordAt(sub, request.Namespace+"."+request.Name)
	return record.IsOfFirstVersion()
}

// RecordedRequests names, as NAMESPACE/NAME, the requests that have a record. It needs to read none of them.
func RecordedRequests(sub *olm.Subscription) (requests []string) {
	for _, record := range Records(sub) {
		// Only an operand's name commonly holds a dot.
		if parts := strings.SplitN(record.Key, ".", 3); len(parts) > 1 {
			requests = append(requests, parts[0]+"/"+parts[1])
		}
	}
	slices.Sort(requests)
	return slices.Compact(requests)
}
