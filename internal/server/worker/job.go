package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"

	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/internal/server/model"
	"github.com/cairn-iac/cairn/internal/server/runner"
	"github.com/cairn-iac/cairn/internal/wait"
)

// How long a step that is told to stop may take to do so. An apply waits for the operations under way.
const (
	planGrace  = 10 * time.Second
	applyGrace = 15 * time.Minute
)

var errStopping = errors.New("the worker is stopping")

// task is one job under way.
type task struct {
	*Worker
	*link
	// ctx ends when the job should stop, and has the reason as its cause.
	ctx    context.Context
	folder *os.Root
}

func (w *Worker) do(working context.Context, job *model.Job) {
	log := w.log.With("stack", job.Run.Stack, "run", job.Run.Number, "phase", job.Phase)
	log.Info("job began")
	ctx, stop := context.WithCancelCause(context.WithoutCancel(working))
	defer stop(nil)
	defer time.AfterFunc(w.Limit, func() { stop(fmt.Errorf("it reached the time limit of %s", w.Limit)) }).Stop()
	if job.Phase == model.PlanPhase {
		defer context.AfterFunc(working, func() { stop(errStopping) })()
	}
	t := &task{Worker: w, link: newLink(job, w.server), ctx: ctx}
	result, err := t.inFolder(stop)
	if cause := context.Cause(ctx); cause != nil && !result.OK {
		err, result.Abandoned = fmt.Errorf("the run was stopped: %w", cause), errors.Is(cause, errStopping)
	}
	if err != nil {
		result.OK, result.Message = false, diag.Sentence(err.Error())
		fmt.Fprintf(t, "\nError: %s\n", result.Message)
	}
	t.mask(&result)
	if err := t.finish(context.WithoutCancel(ctx), result); err != nil {
		log.Warn("the result was not taken", "error", err)
	}
	log.Info("job ended", "ok", result.OK)
}

func newFolder() (*os.Root, func(), error) {
	dir, err := os.MkdirTemp("", "cairn-run-")
	if err != nil {
		return nil, nil, err
	}
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, errors.Join(err, os.Remove(dir))
	}
	remove := func() {
		// A run may leave folders that cannot be written to, as Go's module cache is.
		_ = fs.WalkDir(folder.FS(), ".", func(name string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = folder.Chmod(name, 0o700)
			}
			return nil
		})
		folder.Close()
		_ = os.RemoveAll(dir) // The system clears its temporary folder too.
	}
	return folder, remove, errors.Join(folder.Mkdir(runner.SourceDir, 0o755), folder.Mkdir(runner.HomeDir, 0o700))
}

// inFolder does the job in a new folder, and keeps its lease meanwhile.
func (t *task) inFolder(stop func(error)) (result model.Result, err error) {
	var remove func()
	if t.folder, remove, err = newFolder(); remove != nil {
		defer remove()
	}
	if err != nil {
		return result, err
	}
	listener, err := net.Listen("unix", filepath.Join(t.folder.Name(), runner.Socket))
	if err != nil {
		return result, err
	}
	proxy := &http.Server{Handler: t.link, ReadHeaderTimeout: time.Minute}
	defer proxy.Close()
	go proxy.Serve(listener) //nolint:errcheck // It ends with Close.

	var beating sync.WaitGroup
	alive, end := context.WithCancel(context.Background())
	defer func() { end(); beating.Wait() }()
	identified := make(chan struct{})
	first := sync.OnceFunc(func() { close(identified) })
	beating.Go(func() {
		t.keepAlive(alive, func(identity string) {
			// A run that has spoilt the file does without.
			const next = runner.IdentityFile + ".next"
			_ = errors.Join(t.folder.RemoveAll(next), t.folder.WriteFile(next, []byte(identity), 0o600), t.folder.Rename(next, runner.IdentityFile))
			first()
		}, stop)
	})
	select {
	case <-identified:
	case <-t.ctx.Done():
		return result, context.Cause(t.ctx)
	}
	source, err := t.folder.OpenRoot(runner.SourceDir)
	if err != nil {
		return result, err
	}
	defer source.Close()
	if t.job.Phase == model.ApplyPhase {
		return t.apply(source)
	}
	return t.plan(source)
}

func (t *task) fetch(path string, into *os.Root, needed string) (map[string]bool, error) {
	var archive []byte
	if err := t.call(t.ctx, http.MethodGet, path, nil, &archive); err != nil {
		return nil, err
	}
	return unpack(archive, into, needed)
}

const keptPath = "/api/run/kept/"

func (t *task) plan(source *os.Root) (result model.Result, err error) {
	known, err := t.fetch("/api/run/source", source, t.job.Settings.Folder)
	if err == nil {
		result, err = t.step(t.folder, false)
	}
	// Only the review says what a plan holds.
	result.Report, result.Markdown = nil, ""
	planned, readErr := readKept(t.folder, runner.PlanFile)
	if err != nil || t.job.Run.Kind == model.Drift || errors.Is(readErr, fs.ErrNotExist) {
		return result, err
	} else if readErr != nil {
		return result, readErr
	}
	reviewed, err := t.review(planned)
	if result.Report, result.Markdown = reviewed.Report, reviewed.Markdown; err != nil || !reviewed.OK {
		return result, errors.Join(errors.New("the plan cannot be reviewed"), err)
	} else if !result.OK || !t.job.Run.Kind.Writes() || (!result.Report.HasChanges && !t.job.Run.Unsettled) {
		return result, nil
	}
	made, err := packNew(source, known)
	if err != nil {
		return result, err
	}
	return result, errors.Join(t.call(t.ctx, http.MethodPut, keptPath+model.PlanFile, planned, nil), t.call(t.ctx, http.MethodPut, keptPath+model.MadeFiles, made, nil))
}

// review has a folder that the plan's own code has never touched.
func (t *task) review(planned []byte) (result model.Result, err error) {
	folder, remove, err := newFolder()
	if remove != nil {
		defer remove()
	}
	if err == nil {
		err = errors.Join(folder.WriteFile(runner.PlanFile, planned, 0o600), folder.MkdirAll(path.Join(runner.SourceDir, t.job.Settings.Folder), 0o755))
	}
	if err != nil {
		return result, err
	}
	return t.step(folder, true)
}

func (t *task) apply(source *os.Root) (result model.Result, err error) {
	var planned []byte
	if _, err = t.fetch(keptPath+model.MadeFiles, source, ""); err == nil {
		_, err = t.fetch("/api/run/source", source, t.job.Settings.Folder)
	}
	if err == nil {
		err = t.call(t.ctx, http.MethodGet, keptPath+model.PlanFile, nil, &planned)
	}
	if err == nil {
		err = t.folder.WriteFile(runner.PlanFile, planned, 0o600)
	}
	if err != nil {
		return result, err
	}
	defer t.rescue(source)
	return t.step(t.folder, false)
}

// rescue keeps the results that no server took, since they may be all that tells of a real object.
func (t *task) rescue(source *os.Root) {
	unsaved, err := readKept(source, path.Join(t.job.Settings.Folder, "errored.tfstate"))
	if err != nil {
		return
	}
	file, err := os.CreateTemp("", "cairn-errored-*.tfstate")
	if err == nil {
		_, err = file.Write(unsaved)
		t.log.Error("results that the server did not take are in a file", "stack", t.job.Run.Stack, "file", file.Name(), "error", errors.Join(err, file.Close()))
	}
}

// step runs the runner once. Closing its input asks it to stop.
func (t *task) step(folder *os.Root, review bool) (result model.Result, err error) {
	cmd, root := t.sandbox.command(folder.Name(), !review)
	order := runner.Order{Job: *t.job, Root: root, Review: review}
	if order.Job.Token = ""; review {
		order.Job.Environ = nil
	}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = t.link, t.link, planGrace
	input, err := cmd.StdinPipe()
	if err == nil {
		err = errors.Join(context.Cause(t.ctx), folder.RemoveAll(runner.ResultFile))
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return result, err
	}
	ended, end := context.WithCancel(context.Background())
	defer end()
	_ = json.NewEncoder(input).Encode(order) // If it has died, Wait says so.
	defer context.AfterFunc(t.ctx, func() {
		if input.Close(); wait.For(ended, map[model.Phase]time.Duration{model.PlanPhase: planGrace, model.ApplyPhase: applyGrace}[t.job.Phase]) {
			_ = cmd.Process.Kill() // It may just have ended.
		}
	})()
	if err := cmd.Wait(); err != nil {
		return result, fmt.Errorf("the run's process ended with %w", err)
	}
	data, err := readKept(folder, runner.ResultFile)
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	return result, err
}
