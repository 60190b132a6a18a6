package system

import (
	"sync"
	"sync/atomic"
)

// A process has few C callbacks and cannot free them, so there is one for each signature, and the
// user data is a key to the Go function.

var (
	callbacks    sync.Map // from key to func(status int32)
	lastCallback atomic.Uintptr

	eventCallback = sync.OnceValue(func() uintptr {
		return newCallback(func(_, status, key uintptr) uintptr { return fire(key, int32(status)) })
	})
	destructorCallback = sync.OnceValue(func() uintptr {
		return newCallback(func(_, key uintptr) uintptr { return fire(key, 0) })
	})
)

// register has set ask the driver to call back with a key, upon which f runs once.
func register(f func(status int32), set func(key uintptr) error) error {
	key := lastCallback.Add(1)
	callbacks.Store(key, f)
	err := set(key)
	if err != nil {
		callbacks.Delete(key)
	}
	return err
}

func fire(key uintptr, status int32) uintptr {
	if f, ok := callbacks.LoadAndDelete(key); ok {
		f.(func(int32))(status)
	}
	return 0
}
