package watchers

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
)

// A watch that hangs looks like one with no news. So the server is asked to end
// each after about watchLength, and a watch that it does not end has failed.
const watchLength = time.Minute

// watchError is the failure of a watch whose list succeeded.
type watchError struct{ error }

func (e watchError) Unwrap() error { return e.error }

var errListFirst = errors.New("the objects must be listed again")

func (i *informer) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	length := wait.Jitter(watchLength, 0.5).Truncate(time.Second)
	options.Watch = true
	options.TimeoutSeconds = new(int64(length.Seconds()))
	ctx, cancel := context.WithTimeoutCause(ctx, length+slowAnswer, errNoAnswer)
	body, err := i.open(ctx, options)
	if err != nil {
		cancel()
		return nil, watchError{err}
	}
	events := &eventDecoder{
		informer: i, ctx: ctx, cancel: cancel, body: body, stream: json.NewDecoder(body),
		works: time.AfterFunc(reconnectTime, i.watchWorks),
	}
	// A watch that resumes replays old changes, and nothing marks where the present begins.
	if i.inOutage() {
		events.Close()
		return nil, watchError{errListFirst}
	}
	return watch.NewStreamWatcher(events,
		apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")), nil
}

type eventDecoder struct {
	informer *informer
	ctx      context.Context
	cancel   context.CancelFunc
	body     io.Closer
	stream   *json.Decoder
	works    *time.Timer
}

func (d *eventDecoder) Close() {
	d.works.Stop()
	d.cancel()
	_ = d.body.Close()
}

func (d *eventDecoder) Decode() (watch.EventType, runtime.Object, error) {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object json.RawMessage `json:"object"`
	}
	err := d.stream.Decode(&event)
	if d.ctx.Err() != nil {
		if errors.Is(context.Cause(d.ctx), errNoAnswer) {
			d.informer.fail(errNoAnswer, time.Now().Add(-slowAnswer))
		}
		return "", nil, io.EOF
	} else if err != nil {
		return "", nil, err
	}
	switch event.Type {
	case watch.Added, watch.Modified, watch.Deleted, watch.Bookmark:
		return event.Type, d.informer.decode(event.Object), nil
	case watch.Error:
	default:
		return "", nil, errors.New("the answer is not a watch event")
	}
	status := &metav1.Status{}
	if err := json.Unmarshal(event.Object, status); err != nil {
		return "", nil, err
	}
	d.informer.fail(apierrors.FromObject(status), time.Now())
	return event.Type, status, nil
}
