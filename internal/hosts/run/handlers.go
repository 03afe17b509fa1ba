package run

import (
	"slices"

	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// notice names a handler by its place, since including its role again makes it anew.
type notice struct {
	host    *host
	handler value.Place
}

// notify marks those that listen for a name, and the first that has it in the last list that has it.
func (b *batch) notify(h *host, by *playbook.Task, names []string) error {
	for _, name := range names {
		var found []value.Place
		var named *playbook.Task
		heard := map[string]bool{}
		for _, handler := range slices.Backward(b.play.Handlers()) {
			written := handler.Keys.Get("name")
			own := textOr(written, "")
			if !playbook.IsLiteral(written) {
				own = textOr(b.scopeOf(b, nil, handler).resolve("name", written), "")
			}
			if (named == nil || named.Parent == handler.Parent) && own != "" && (name == own || (handler.Role != nil && name == handler.Role.Name+" : "+own)) {
				named = handler
			}
			if slices.ContainsFunc(handler.Every("listen"), func(topic any) bool { return value.Str(topic) == name }) && (own == "" || !heard[own]) {
				heard[own], found = true, append(found, handler.At)
			}
		}
		if named != nil {
			found = append(found, named.At)
		}
		if found == nil && b.MissingHandlerIsError {
			return value.Errorf(by.At, "the task notifies %q, and no handler has that name or listens for it", name)
		} else if found == nil {
			b.warn("No handler has the name %q, or listens for it.", name)
		}
		b.mu.Lock()
		for _, at := range found {
			b.notified[notice{h, at}] = true
		}
		b.mu.Unlock()
	}
	return nil
}

// mostPasses ends handlers that notify each other.
const mostPasses = 100

// flush runs the handlers that are due, in the order of their definition.
func (b *batch) flush(hosts []*host, f frame) []*host {
	f.isImplied = true
	for range mostPasses {
		anyRan := false
		for _, handler := range b.play.Handlers() {
			b.mu.Lock()
			due := those(hosts, func(h *host) bool { return b.notified[notice{h, handler.At}] })
			for _, h := range due {
				delete(b.notified, notice{h, handler.At})
			}
			if b.mu.Unlock(); len(due) == 0 {
				continue
			}
			ran, passed := setOf(due), setOf(b.list([]*playbook.Task{handler}, due, f))
			anyRan, hosts = true, those(hosts, func(h *host) bool { return passed[h] || !ran[h] || f.isCleaning })
		}
		if !anyRan {
			return hosts
		}
	}
	b.stop(value.Errorf(b.play.Root.At, "the play's handlers keep notifying each other"))
	return nil
}
