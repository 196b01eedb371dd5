package events_test

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/pkg/events"
)

func ExampleSender() {
	client := &sink{} // In a real program, clientset.CoreV1().
	sender := events.NewSender(client, "my-controller")

	ctx, stop := context.WithCancel(context.Background())
	sender.Send(events.Event{
		About: corev1.ObjectReference{
			APIVersion: "v1",
			Kind:       "Pod",
			Namespace:  "shop",
			Name:       "checkout",
			UID:        "0a1b",
		},
		Warning: true, Reason: "ImagePullFailed", Message: "The image cannot be pulled.",
	})
	// Run normally has a goroutine of its own. It delivers what is queued before it returns.
	stop()
	sender.Run(ctx)

	fmt.Println(client.stored[0].Type, client.stored[0].Reason)
	// Output: Warning ImagePullFailed
}
