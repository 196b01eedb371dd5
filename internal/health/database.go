package health

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// IsFence reports whether an annotation lists the instances in which PostgreSQL is stopped on purpose.
func IsFence(annotation string) bool { return strings.HasSuffix(annotation, "/fencedInstances") }

// ofDatabase corrects what the conventions say, because a database's Ready only mirrors its phase.
func (s Status) ofDatabase(said Assessment, subject Subject) Assessment {
	if said.State == Silent || said.State == Paused {
		return said
	}
	noneReady := !s.hasReadyInstance() && cmp.Or(subject.Instances, s.Counts["instances"]) > 0
	annotation, fenced := fenceOf(subject)
	fence := "instances are fenced by the annotation " + annotation
	switch {
	case len(fenced) == 0:
	case slices.Contains(fenced, "*"), slices.Contains(fenced, s.Primary), noneReady && s.Primary == "":
		// The fence keeps the pods from being ready, whatever else has failed.
		message := fence + ", so PostgreSQL is stopped"
		if said.State == Failed {
			message += "; " + s.describe(said.Message, nil)
		}
		return Assessment{State: Paused, Message: message}
	case said.State == Ready:
		said.Failing = "some " + fence
	}
	if said.State == Ready && noneReady {
		said = Assessment{State: NotReady, Message: "none of its instances is ready"}
	}
	said.Down = noneReady
	return said
}

func fenceOf(subject Subject) (annotation string, instances []string) {
	for key, list := range subject.Annotations {
		if IsFence(key) && key > annotation {
			annotation = key
			instances = nil
			for _, instance := range gjson.Parse(list).Array() {
				instances = append(instances, instance.Str)
			}
		}
	}
	return annotation, instances
}
