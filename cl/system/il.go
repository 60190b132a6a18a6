package system

import "github.com/clove-cl/clove/internal/driver"

var (
	clCreateProgramWithIL              = function{"clCreateProgramWithIL", 138, 21}
	clSetProgramSpecializationConstant = function{"clSetProgramSpecializationConstant", 145, 22}
)

func (c *clContext) CreateProgramWithIL(name string, module []byte) (driver.Program, error) {
	defer keepSignals()()
	handle, err := c.lib.create(clCreateProgramWithIL, c.handle, module, len(module))
	if err != nil {
		return nil, err
	}
	return &program{object: object{c.lib, handle}, context: c, name: name}, nil
}

func (p *program) SetConstant(id uint32, value []byte) error {
	return p.lib.call(clSetProgramSpecializationConstant, p.handle, id, len(value), value)
}
