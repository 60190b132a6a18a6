package core

import "github.com/clove-cl/clove/internal/driver"

// Sampler is a way to read images.
type Sampler struct {
	header
	context            *Context
	normalized         bool
	addressing, filter uint32
	list               []uint64 // the properties as a C program listed them
}

// CreateSampler makes a sampler.
func (c *Context) CreateSampler(normalized bool, addressing, filter uint32) (driver.Sampler, error) {
	return c.adoptSampler(&Sampler{normalized: normalized, addressing: addressing, filter: filter})
}

// CreateSamplerFromList is CreateSampler with a C property list.
func (c *Context) CreateSamplerFromList(list []uint64) (driver.Sampler, error) {
	s := &Sampler{normalized: true, addressing: driver.AddressClamp, filter: driver.FilterNearest, list: list}
	err := eachProperty(list, driver.InvalidValue, func(name driver.Param, value uint64) error {
		switch mode := uint32(value); {
		case name == driver.SamplerNormalizedCoords && value <= 1:
			s.normalized = value == 1
		case name == driver.SamplerAddressingMode && uint64(mode) == value:
			s.addressing = mode
		case name == driver.SamplerFilterMode && uint64(mode) == value:
			s.filter = mode
		default:
			return invalidValue("a sampler cannot have the property %#x = %#x", uint32(name), value)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c.adoptSampler(s)
}

func (c *Context) adoptSampler(s *Sampler) (driver.Sampler, error) {
	if s.addressing < driver.AddressNone || s.addressing > driver.AddressMirroredRepeat {
		return nil, invalidValue("%#x is not an addressing mode", s.addressing)
	}
	if s.filter != driver.FilterNearest && s.filter != driver.FilterLinear {
		return nil, invalidValue("%#x is not a filter mode", s.filter)
	}
	if err := c.hold(); err != nil {
		return nil, err
	}
	s.context = c
	s.start(driver.InvalidSampler)
	return s, nil
}

// Release takes away a reference.
func (s *Sampler) Release() error { return release(s) }

func (s *Sampler) destroy() []Object { return []Object{s.context} }

// Info answers clGetSamplerInfo.
func (s *Sampler) Info(name driver.Param) ([]byte, error) { return answer(name, s.info(name)) }

func (s *Sampler) info(name driver.Param) any {
	switch name {
	case driver.SamplerReferenceCount:
		return s.users()
	case driver.SamplerContext:
		return s.context
	case driver.SamplerNormalizedCoords:
		return s.normalized
	case driver.SamplerAddressingMode:
		return s.addressing
	case driver.SamplerFilterMode:
		return s.filter
	case driver.SamplerProperties:
		return s.list
	}
	return nil
}
