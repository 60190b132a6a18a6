//go:build !linux

package native

import "sync"

// Gate holds one goroutine until another opens it. The zero value is shut.
type Gate struct {
	once sync.Once
	open chan struct{}
}

func (g *Gate) channel() chan struct{} {
	g.once.Do(func() { g.open = make(chan struct{}, 1) })
	return g.open
}

// Pass waits until g is open, and shuts it behind itself.
func (g *Gate) Pass() { <-g.channel() }

// Open lets one Pass through, now or later.
func (g *Gate) Open() { g.channel() <- struct{}{} }
