package control

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/engine/plan"
	"github.com/cairn-iac/cairn/internal/govern/pattern"
	"github.com/cairn-iac/cairn/internal/server/db"
	"github.com/cairn-iac/cairn/internal/server/model"
	"github.com/cairn-iac/cairn/internal/state"
)

const (
	sharedFolder = "shared"
	outputsFile  = "outputs"
)

// published returns the outputs that a stack lets others read.
func published(c *db.Conn, stack *model.Stack) state.Outputs {
	data := c.Folder(stack.ID(), sharedFolder).Get(outputsFile)
	if data == nil {
		return nil
	}
	stored, err := state.Decode(data)
	if !c.Check(err) {
		return nil
	}
	maps.DeleteFunc(stored.Outputs, func(name string, output state.Output) bool {
		return !slices.Contains(stack.Settings.Publish, name) && (output.Sensitive || !pattern.Any(stack.Settings.Publish, name))
	})
	return stored.Outputs
}

// publish has the consumers planned again if what they may read has changed.
func (c *change) publish() {
	// The copy is encrypted. A digest in the open would give a short secret away.
	data, err := model.EncodeOutputs(published(c.Conn, c.stack))
	if folder := c.folder(sharedFolder); c.Check(err) && !slices.Equal(folder.Get("published"), data) {
		folder.Put("published", data)
		for _, consumer := range c.consumers() {
			c.enqueue(upstreamJob{c.stack.ID(), consumer})
		}
	}
}

func (c *change) consumers() []string {
	return db.Values[string](c.Conn, `SELECT consumer FROM consumers WHERE producer = $1 ORDER BY consumer`, c.stack.ID())
}

func (s *Service) followUpstream(ctx context.Context, job upstreamJob) error {
	err := s.onStack(ctx, system, job.Consumer, func(c *change) error {
		why := "an output of " + job.Producer + " changed"
		c.replan(why)
		c.deploy(why)
		return nil
	})
	return unlessGone(err)
}

func unlessGone(err error) error {
	if errors.Is(err, errNoStack) {
		return nil
	}
	return err
}

// Outputs returns what a stack publishes to a run, as a state with nothing else in it.
func (s *Service) Outputs(ctx context.Context, by *Caller, id string) (data []byte, err error) {
	err = s.onRun(ctx, by, func(c *change, run *model.Run) (err error) {
		producer := stackOf(c.Conn, strings.ToValidUTF8(strings.ReplaceAll(id, "\x00", ""), ""))
		if producer == nil || id == c.stack.ID() || !pattern.Any(producer.Settings.ShareWith, c.stack.ID()) {
			return forbidden("There is no stack %q that shares its outputs with %s. Its admins can add that to share_with.", id, c.stack.ID())
		}
		outputs := published(c.Conn, producer)
		if len(outputs) == 0 {
			return conflict("%s publishes no output yet.", id)
		}
		// It counts from the plan on, so that the producer cannot go while this waits for approval.
		if run.Reads = union(run.Reads, id); run.Kind.Deploys() {
			c.Exec(`INSERT INTO consumers VALUES ($1, $2) ON CONFLICT DO NOTHING`, id, c.stack.ID())
		}
		c.saveRun(run)
		c.note(producer.Scope(), "outputs read", "by %s, in %s", c.stack.ID(), runName(run.Number))
		data, err = model.EncodeOutputs(outputs)
		return err
	})
	return data, err
}

// consume drops the producers that a finished run no longer reads.
func (c *change) consume(run *model.Run) {
	for _, producer := range db.Values[string](c.Conn, `SELECT producer FROM consumers WHERE consumer = $1`, c.stack.ID()) {
		if run.Kind == model.Destroy || !slices.Contains(run.Reads, producer) {
			c.Exec(`DELETE FROM consumers WHERE producer = $1 AND consumer = $2`, producer, c.stack.ID())
		}
	}
}

func (c *change) refuseWithConsumers() error {
	if consumers := c.consumers(); len(consumers) > 0 {
		return conflict("These stacks read its outputs, and must stop first: %s.", strings.Join(consumers, ", "))
	}
	return nil
}

// checkConsumers refuses a plan that destroys a producer, or takes away an output that it publishes.
func (c *change) checkConsumers(report *model.Report) error {
	outputs := published(c.Conn, c.stack)
	if report.Mode == plan.Destroy || slices.ContainsFunc(report.RemovedOutputs, func(name string) bool { _, has := outputs[name]; return has }) {
		return c.refuseWithConsumers()
	}
	return nil
}

const overlapping = `FROM objects own JOIN objects other ON other.digest = own.digest AND other.stack <> own.stack WHERE own.stack = $1`

// own records a stack's real objects, and has each stack looked at that shares one, or did.
func (c *change) own(objects map[string]string) {
	id, known := c.stack.ID(), map[string]string{}
	others := db.Values[string](c.Conn, `SELECT DISTINCT other.stack `+overlapping, id)
	var digest, address string
	c.Each(`SELECT digest, address FROM objects WHERE stack = $1`, []any{id}, []any{&digest, &address}, func() { known[digest] = address })
	for digest, address := range known {
		if objects[digest] != address {
			c.Exec(`DELETE FROM objects WHERE stack = $1 AND digest = $2`, id, digest)
		}
	}
	for digest, address := range objects {
		if known[digest] != address {
			c.Exec(`INSERT INTO objects VALUES ($1, $2, $3)`, id, digest, address)
		}
	}
	// Another transaction may be adding the same object, so this is looked at once both have ended.
	if !maps.Equal(known, objects) {
		c.enqueue(overlapJob{Stack: id, Others: others, Spread: true})
	}
}

func (s *Service) flagOverlaps(ctx context.Context, job overlapJob) error {
	return unlessGone(s.onStack(ctx, system, job.Stack, func(c *change) error {
		others := db.Values[string](c.Conn, `SELECT DISTINCT other.stack `+overlapping, job.Stack)
		if len(others) > 0 && !c.stack.Overlapping {
			c.record("overlap found", "with %s", strings.Join(others, ", "))
		}
		if c.stack.Overlapping = len(others) > 0; job.Spread {
			for _, other := range union(others, job.Others...) {
				c.enqueue(overlapJob{Stack: other})
			}
		}
		return nil
	}))
}

// Relations returns a stack's ties to others.
func (s *Service) Relations(ctx context.Context, stack *model.Stack) (model.Relations, error) {
	return read(ctx, s, func(c *db.Conn) (model.Relations, error) {
		r := model.Relations{
			Consumers: db.Values[string](c, `SELECT consumer FROM consumers WHERE producer = $1 ORDER BY 1`, stack.ID()),
			Producers: db.Values[string](c, `SELECT producer FROM consumers WHERE consumer = $1 ORDER BY 1`, stack.ID()), Overlaps: []model.Overlap{},
		}
		var o model.Overlap
		if stack.Overlapping {
			c.Each(`SELECT own.address, other.stack `+overlapping+` ORDER BY 1, 2 LIMIT 200`, []any{stack.ID()}, []any{&o.Address, &o.Other}, func() { r.Overlaps = append(r.Overlaps, o) })
		}
		return r, nil
	})
}
