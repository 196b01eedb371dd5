SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c

MODULE := github.com/opreqstatus/opreq-status
VERSION ?= $(shell git describe --tags --match 'v*' --dirty 2>/dev/null || echo v0.0.0-g$$(git rev-parse --short HEAD 2>/dev/null || echo unknown))
LDFLAGS := -X $(MODULE)/internal/version.release=$(VERSION)
# gRPC's debug pages use templates, and so keep the linker from dropping any method. They cost 7 MiB of memory.
BUILD_FLAGS := -trimpath -tags grpcnotrace
GO_BUILD := CGO_ENABLED=0 go build $(BUILD_FLAGS) -ldflags '$(LDFLAGS)'
GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
ARCHITECTURES ?= amd64 arm64 s390x ppc64le
DIST ?= dist
IMAGE_ARCHIVE := $(DIST)/opreq-status-image.tar
WITH_ENVTEST := KUBEBUILDER_ASSETS="$$(hack/envtest.sh)"; export KUBEBUILDER_ASSETS;

.PHONY: help build demo demo-stop test golden lint generate check-generated bench image image-push dist

help: ## List the targets.
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 17

build: ## Build bin/manager and bin/kubectl-opreq.
	$(GO_BUILD) -o bin/ ./cmd/...

demo: build ## Replay recorded installs on a real API server. KEEP=1 leaves it up.
	$(GO_BUILD) -o bin/ ./hack/demo
	@$(WITH_ENVTEST) exec bin/demo $(if $(filter-out 0,$(KEEP)),-keep)

demo-stop: ## Stop the cluster that KEEP=1 left up.
	@bin/demo -stop

test: ## Run every test, with the race detector.
	@$(WITH_ENVTEST) tools="$$(hack/tools.sh)"; export PATH="$$tools:$$PATH"; set -x; go test -race -count=1 -parallel 4 -timeout 30m ./...

golden: ## Write the golden files of testdata/golden again. Then read their diff.
	rm -rf testdata/golden/*/
	@$(WITH_ENVTEST) go test ./internal/diagnose ./internal/announce ./internal/forecast ./test/e2e -run Golden -update

lint: $(GOLANGCI_LINT) ## Run golangci-lint and go vet on all code.
	$(GOLANGCI_LINT) run ./...
	go vet ./...

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

generate: ## Write the files that are made from others.
	go run ./hack/generate

check-generated: ## Fail if a generated file or go.mod is out of date.
	go run ./hack/generate -check
	go mod tidy -diff

bench: build ## Measure speed and memory beside the API server's floor.
	$(GO_BUILD) -o bin/ ./hack/bench
	@$(WITH_ENVTEST) exec bin/bench

image: ## Write the manager's image for each architecture, as one OCI archive in dist/.
	for arch in $(ARCHITECTURES); do \
		CGO_ENABLED=0 GOOS=linux GOARCH=$$arch go build $(BUILD_FLAGS) -ldflags '-s -w $(LDFLAGS)' -o bin/linux_$$arch/ ./cmd/manager; \
	done
	CGO_ENABLED=0 go run -trimpath ./hack/image pack '$(IMAGE_ARCHIVE)' '$(VERSION)' $(foreach arch,$(ARCHITECTURES),$(arch)=bin/linux_$(arch)/manager)

image-push: $(if $(IMAGE),image) ## Build the image and push it to IMAGE, with the credentials of docker or podman.
	$(if $(IMAGE),,$(error name the image: make image-push IMAGE=REGISTRY/NAME:TAG))
	CGO_ENABLED=0 go run -trimpath ./hack/image push '$(IMAGE_ARCHIVE)' '$(IMAGE)'

dist: ## Write the plugin's archives, checksums and krew manifest to dist/.
	DIST='$(DIST)' VERSION='$(VERSION)' LDFLAGS='$(LDFLAGS)' hack/dist.sh
