// Generate writes the files that are made from others, or with -check fails if one is out of date.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func main() {
	check := flag.Bool("check", false, "compare, and write nothing")
	flag.Parse()
	log.SetFlags(0)
	install, err := fixture.Kustomize("default")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(
		emit("docs/reasons.md", []byte(reasons.Markdown()), *check),
		emit("install.yaml", append([]byte("# Generated from config/default by \"make generate\".\n"), install...), *check),
	); err != nil {
		log.Fatal(err)
	}
}

func emit(name string, content []byte, check bool) error {
	if !check {
		return os.WriteFile(fixture.Path(name), content, 0o644)
	}
	if present, err := os.ReadFile(fixture.Path(name)); err != nil || !bytes.Equal(present, content) {
		return fmt.Errorf("%s is out of date: run `make generate`", name)
	}
	return nil
}
