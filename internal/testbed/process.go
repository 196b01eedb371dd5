package testbed

import (
	"bytes"
	"errors"
	"net"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"k8s.io/client-go/rest"
)

// Process is a program that runs beside the cluster.
type Process struct {
	command *exec.Cmd
	exited  chan struct{}
	result  error
	killed  bool

	mutex  sync.Mutex
	output bytes.Buffer
}

// Run starts a command and gathers both its outputs.
func Run(command *exec.Cmd) (*Process, error) {
	p := &Process{command: command, exited: make(chan struct{})}
	command.Stdout = p
	command.Stderr = p
	if err := command.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.result = command.Wait()
		close(p.exited)
	}()
	return p, nil
}

// RunManager starts the built manager with those credentials. It listens nowhere unless the flags say so.
func (c *Cluster) RunManager(binary string, config *rest.Config, flags ...string) (*Process, error) {
	kubeconfig, err := c.WriteKubeconfig(config, "opreq-status")
	if err != nil {
		return nil, err
	}
	return Run(exec.Command(binary,
		append([]string{"--kubeconfig=" + kubeconfig, "--health-probe-bind-address=0"}, flags...)...))
}

func (p *Process) Write(data []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.output.Write(data)
}

// Output is all that the process has printed so far.
func (p *Process) Output() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.output.String()
}

// PID is the process's id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Exited reports whether the process has ended, and with what status.
func (p *Process) Exited() (status int, exited bool) {
	select {
	case <-p.exited:
		return p.command.ProcessState.ExitCode(), true
	default:
		return 0, false
	}
}

// Stop sends SIGTERM, and returns nil if the process then exits with status 0.
func (p *Process) Stop() error {
	_ = p.command.Process.Signal(syscall.SIGTERM) // It may have ended already.
	select {
	case <-p.exited:
		return p.result
	case <-time.After(30 * time.Second):
		return errors.Join(errors.New("the process ignored SIGTERM"), p.command.Process.Kill())
	}
}

// Kill sends SIGKILL, and waits for the end.
func (p *Process) Kill() error {
	p.killed = true
	err := p.command.Process.Kill()
	<-p.exited
	return err
}

// Killed reports whether Kill was called.
func (p *Process) Killed() bool { return p.killed }

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
