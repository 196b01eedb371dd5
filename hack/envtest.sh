#!/usr/bin/env bash
# Prints the folder that holds kube-apiserver, etcd and kubectl, and fetches them first if need be.
set -euo pipefail
cd "$(dirname "$0")/.."

complete() { [[ -x $1/kube-apiserver && -x $1/etcd && -x $1/kubectl ]]; }

if [[ -n ${KUBEBUILDER_ASSETS:-} ]]; then
  complete "$KUBEBUILDER_ASSETS" || {
    echo "KUBEBUILDER_ASSETS is $KUBEBUILDER_ASSETS, which lacks kube-apiserver, etcd or kubectl" >&2
    exit 1
  }
  cd "$KUBEBUILDER_ASSETS" && pwd
  exit
fi

for folder in "$PWD/bin/envtest/bin" "$PWD"/bin/k8s/*; do
  if complete "$folder"; then
    echo "$folder"
    exit
  fi
done

echo "Fetching kube-apiserver, etcd and kubectl into bin/ ..." >&2
mkdir -p bin
if command -v micromamba >/dev/null; then
  rm -rf bin/envtest
  if micromamba create --yes --quiet --prefix "$PWD/bin/envtest" --channel conda-forge kubernetes-server kubernetes-client etcd >&2; then
    echo "$PWD/bin/envtest/bin"
    exit
  fi
  echo "micromamba failed; trying setup-envtest" >&2
fi
go run sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3 use 1.34.x --bin-dir "$PWD/bin" --print path
