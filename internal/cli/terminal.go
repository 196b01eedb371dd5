package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/opreqstatus/opreq-status/internal/text"
)

// redraws reports whether progress can replace itself on the screen.
func (a *app) redraws() bool {
	width, height := a.terminalSize()
	return width > 0 && height > 2 && os.Getenv("TERM") != "dumb"
}

// terminalSize is zero if the output is not a terminal.
func (a *app) terminalSize() (width, height int) {
	if file, ok := a.Out.(*os.File); ok && printers.IsTerminal(file) {
		width, height, _ = term.GetSize(int(file.Fd()))
	}
	return width, height
}

// redraw replaces the last frame.
// What has scrolled off the screen cannot be erased, so it leaves out the lines that do not fit.
// It never cuts a line, because a command without its last flag can do harm.
func (a *app) redraw(frame string) error {
	width, height := a.terminalSize()
	lines := slices.Collect(strings.Lines(frame))
	rows := 0
	for i, line := range lines {
		needs := a.style().Rows(line)
		if rows+needs > height-2 {
			lines = append(lines[:i],
				text.Cut(fmt.Sprintf("(%d more lines; `kubectl opreq status` shows all)", len(lines)-i), width)+"\n")
			rows++
			break
		}
		rows += needs
	}
	err := a.print(strings.Join(lines, ""))
	a.frameRows = rows
	return err
}

// eraseFrame returns the codes that move up to the last frame, and clear the screen from there.
func (a *app) eraseFrame() (codes string) {
	if a.frameRows > 0 {
		codes = fmt.Sprintf("\x1b[%dA\r\x1b[J", a.frameRows)
		a.frameRows = 0
	}
	return codes
}
