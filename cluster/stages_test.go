package cluster_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"assay/runner/stage"
	"assay/table"
)

// gateVariable names the directory through which a test sees and holds these stages.
// Only workers have it.
const gateVariable = "ASSAY_TEST_GATE"

func init() {
	stage.Register[gate]("gate", "Blocks a worker's third trial until the file `open` exists.")
	stage.Register[fitCounter]("count", "Leaves a file each time that it is fitted, and may fail.")
}

type gate struct{}

var gateCalls atomic.Int64

func (*gate) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	dir := os.Getenv(gateVariable)
	if dir == "" || gateCalls.Add(1) != 3 {
		return d, nil
	}
	held := filepath.Join(dir, "held-"+strconv.Itoa(os.Getpid()))
	if err := os.WriteFile(held, nil, 0o666); err != nil {
		return nil, err
	}
	for !fileExists(filepath.Join(dir, "open")) && env.Context().Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
	return d, os.Remove(held)
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (tc *testCluster) isBlocked(worker *process) bool {
	return fileExists(filepath.Join(tc.gate, "held-"+strconv.Itoa(worker.Process.Pid)))
}

func (tc *testCluster) waitUntilBlocked(worker *process) {
	tc.waitUntil("the worker is at the gate", func() bool { return tc.isBlocked(worker) })
}

func (tc *testCluster) openGate() {
	tc.requireNoError(os.WriteFile(filepath.Join(tc.gate, "open"), nil, 0o666))
}

type fitCounter struct {
	Fail bool `opt:"fail" doc:"Fail."`
}

func (o *fitCounter) Fit(*stage.Env, table.Training) (stage.Transform, error) {
	if dir := os.Getenv(gateVariable); dir != "" {
		if _, err := os.MkdirTemp(dir, "fit-"); err != nil {
			return nil, err
		}
	}
	if o.Fail {
		return nil, errors.New("it was told to fail")
	}
	return &identityTransform{}, nil
}

type identityTransform struct{}

func init() { stage.RegisterFitted[identityTransform]("unchanged") }

func (*identityTransform) Apply(_ *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	return d, nil
}

func (tc *testCluster) countFits() int {
	return len(must(filepath.Glob(filepath.Join(tc.gate, "fit-*"))))
}
