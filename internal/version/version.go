// Package version names the build.
package version

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by the linker. `go install` leaves it empty.
var release string

// Release is the version alone.
func Release() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok {
		return info.Main.Version
	}
	return release
}

// String is the version, the toolchain and the platform.
func String() string {
	return fmt.Sprintf("%s (%s, %s/%s)", Release(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
