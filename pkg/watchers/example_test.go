package watchers_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

// A subject reads what it needs, and reads again whenever it is woken.
func Example() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	cluster := &server{} // In a real program, the rest.Config comes from a kubeconfig.
	cluster.put("shop", "checkout", "")

	woken := make(chan struct{}, 1)
	set, err := watchers.New(ctx, cluster.config(), watchers.Options{
		Decode: decodeMetadata,
		Wake: func([]watchers.Subject) {
			select {
			case woken <- struct{}{}:
			default:
			}
		},
	})
	if err != nil {
		panic(err)
	}
	for ; ; <-woken {
		reader := set.Reader(watchers.Subject{Kind: "Order", Namespace: "shop", Name: "first"})
		objects, err := reader.List(watchers.Query{Kind: widgetKind, Namespace: "shop", ClusterWide: true})
		reader.Done()
		if !errors.Is(err, watchers.ErrLoading) {
			fmt.Println(objects[0].GetName(), err)
			return
		}
	}
	// Output: checkout <nil>
}
