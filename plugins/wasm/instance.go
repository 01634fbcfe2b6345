package wasm

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/vortex/vortex/plugins/wasm/internal/abi"
)

// instance is a running module. It serves one call at a time, and only ever one file.
type instance struct {
	module api.Module
	entry  api.Function
	memory linearMemory
	// clock is what the module is told of the time. It advances when it is read.
	clock uint64
}

// start runs a new instance's initialisation, as part of the call in ctx.
func (i *instance) start(ctx context.Context, m *module) (err error) {
	allocator := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return &i.memory })
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize")
	i.module, err = m.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, allocator), m.compiled, config)
	switch {
	case err != nil:
		i.module = nil
		return err
	case i.memory.refused:
		return errors.New("no memory")
	}
	i.entry = i.module.ExportedFunction(abi.Entry)
	return nil
}

func (i *instance) close() {
	if i.module != nil {
		_ = i.module.Close(context.Background()) // it holds nothing that could fail to close
	}
	i.memory.Free()
}

// idleInstances keeps a few instances for a moment, since starting one can take longer than a call.
type idleInstances struct {
	mu        sync.Mutex
	instances []*instance
	expiry    *time.Timer
}

func (p *idleInstances) take(a *allowance) *instance {
	p.mu.Lock()
	defer p.mu.Unlock()
	for at, i := range slices.Backward(p.instances) {
		if i.memory.allowance == a {
			p.instances = slices.Delete(p.instances, at, at+1)
			return i
		}
	}
	return nil
}

func (p *idleInstances) keep(i *instance) {
	const keptFor = time.Second
	p.mu.Lock()
	defer p.mu.Unlock()
	p.instances = append(p.instances, i)
	if len(p.instances) > 2*runtime.GOMAXPROCS(0) {
		p.instances[0].close()
		p.instances = slices.Delete(p.instances, 0, 1)
	}
	if p.expiry == nil {
		p.expiry = time.AfterFunc(keptFor, p.closeAll)
	}
	p.expiry.Reset(keptFor)
}

func (p *idleInstances) closeAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, i := range p.instances {
		i.close()
	}
	p.instances = nil
}
