package bench

import "github.com/clove-cl/clove/cl"

func life(j *job) {
	w, h := j.size(4096, 37), j.size(4096, 21)
	board := integers[uint8](j, w*h, 2)
	want := eachPixel(w, h, func(x, y int) uint8 {
		var around uint8
		for _, row := range [3]int{(y + h - 1) % h, y, (y + 1) % h} {
			around += board[row*w+(x+w-1)%w] + board[row*w+x] + board[row*w+(x+1)%w]
		}
		if around == 3 || around == 4 && board[y*w+x] == 1 {
			return 1
		}
		return 0
	})
	j.launch("life", cl.Range(w, h), input(j, board), output(j, want, 0), w, h)
}

func latticeBoltzmann(j *job) {
	const omega = 1.7
	nx, ny := j.size(1536, 64), j.size(1024, 6)
	ex, ey := [9]int{0, 1, 0, -1, 0, 1, -1, -1, 1}, [9]int{0, 0, 1, 0, -1, 1, 1, -1, -1}
	src := j.floats(9*nx*ny, 0.05, 0.15)
	solid := eachPixel(nx, ny, func(x, y int) int32 {
		if dx, dy := x%200-30, y%200-3; dx*dx+dy*dy < 400 {
			return 1
		}
		return 0
	})
	cells := each(nx*ny, func(i int) (out [9]float32) {
		var f [9]float32
		var rho, ux, uy float32
		for k := range f {
			f[k] = src[k*nx*ny+(i/nx-ey[k]+ny)%ny*nx+(i%nx-ex[k]+nx)%nx]
			rho, ux, uy = rho+f[k], ux+float32(ex[k])*f[k], uy+float32(ey[k])*f[k]
		}
		ux, uy = ux/rho, uy/rho
		for k := range f {
			eu, weight := float32(ex[k])*ux+float32(ey[k])*uy, [3]float32{4. / 9, 1. / 9, 1. / 36}[ex[k]*ex[k]+ey[k]*ey[k]]
			if out[k] = f[k] + omega*(weight*rho*(1+3*eu+4.5*eu*eu-1.5*(ux*ux+uy*uy))-f[k]); solid[i] == 1 {
				out[k] = f[[9]int{0, 3, 4, 1, 2, 7, 8, 5, 6}[k]]
			}
		}
		return out
	})
	want := eachPixel(nx*ny, 9, func(i, k int) float32 { return cells[i][k] })
	j.launch("lattice_boltzmann", cl.Range(nx, ny).Group(64, 2), input(j, src), output(j, want, 1e-5), input(j, solid), nx, ny, omega)
}

func lennardJones(j *job) {
	const list, cutoff2 = 64, 6.25
	side := j.size(48, 6)
	atoms := side * side * side
	// Places are multiples of 1/64, so that squared distances are exact and none straddles the cutoff.
	position := generate(atoms, func(i int) cl.Float4 {
		jitter := func(n int) float32 { return float32(n%side)*1.25 + float32(j.IntN(16))/64 }
		return cl.Float4{jitter(i), jitter(i / side), jitter(i / side / side)}
	})
	neighbours := generate(list*atoms, func(n int) uint32 {
		offset := 0
		for offset == 0 {
			offset = (j.IntN(5)-2)*side*side + (j.IntN(5)-2)*side + j.IntN(5) - 2
		}
		return uint32((n + offset + atoms) % atoms)
	})
	want := reference(atoms, 4, func(i int, force []float32) {
		for n := range list {
			a, b := position[i], position[neighbours[n*atoms+i]]
			d := [3]float32{a[0] - b[0], a[1] - b[1], a[2] - b[2]}
			if r2 := d[0]*d[0] + d[1]*d[1] + d[2]*d[2]; r2 < cutoff2 {
				for k, r6 := 0, r2*r2*r2; k < 3; k++ {
					force[k] += d[k] * 24 / r2 / r6 * (2/r6 - 1)
				}
			}
		}
	})
	j.launch("lennard_jones", cl.Range(atoms).Tile(128), input(j, position), input(j, neighbours), output(j, want, 1e-3), atoms, list, cutoff2)
}

func randomWalk(j *job) {
	const radius, limit = 16, 1000
	n := j.size(1<<15, 50)
	want := each(n, func(id int) (steps uint32) {
		state := uint64(id) * 0x9E3779B97F4A7C15
		for x, y := 0, 0; steps < limit && x*x+y*y < radius*radius; steps++ {
			state = state*6364136223846793005 + 1442695040888963407
			x, y = x+[4]int{1, -1, 0, 0}[state>>33%4], y+[4]int{0, 0, 1, -1}[state>>33%4]
		}
		return steps
	})
	j.launch("random_walk", cl.Range(n), output(j, want, 0), radius, limit)
}

func lorenz(j *job) {
	const dt, steps = 0.005, 200
	n := j.size(1<<15, 21)
	start := generate(3*n, func(int) float64 { return 20*j.Float64() - 10 })
	type point = [3]float64
	slope := func(p point, h float64, k point) point {
		x, y, z := p[0]+h*k[0], p[1]+h*k[1], p[2]+h*k[2]
		return point{10 * (y - x), x*(28-z) - y, x*y - 8./3*z}
	}
	want := reference(n, 3, func(i int, end []float64) {
		p := point(start[3*i:])
		for range steps {
			k1 := slope(p, 0, p)
			k2 := slope(p, dt/2, k1)
			k3 := slope(p, dt/2, k2)
			k4 := slope(p, dt, k3)
			for c := range p {
				p[c] += dt / 6 * (k1[c] + 2*k2[c] + 2*k3[c] + k4[c])
			}
		}
		copy(end, p[:])
	})
	j.launch("lorenz", cl.Range(n), input(j, start), output(j, want, 1e-7), dt, steps)
}

func seismic(j *job) {
	nx, ny, nz := j.size(256, 32), j.size(192, 12), j.size(128, 10)
	c := []float32{-205. / 72, 8. / 5, -1. / 5, 8. / 315, -1. / 560}
	before, now, speed2 := j.floats(nx*ny*nz, -1, 1), j.floats(nx*ny*nz, -1, 1), j.floats(nx*ny*nz, 0, 0.1)
	want := each(nx*ny*nz, func(i int) float32 {
		if x, y, z := i%nx, i/nx%ny, i/nx/ny; min(x, y, z, nx-1-x, ny-1-y, nz-1-z) < 4 {
			return 0
		}
		laplacian := 3 * c[0] * now[i]
		for r := 1; r <= 4; r++ {
			laplacian += c[r] * (now[i+r] + now[i-r] + now[i+r*nx] + now[i-r*nx] + now[i+r*nx*ny] + now[i-r*nx*ny])
		}
		return 2*now[i] - before[i] + speed2[i]*laplacian
	})
	j.launch("seismic", cl.Range(nx, ny, nz).Group(32, 4, 1), input(j, before), input(j, now), input(j, speed2), output(j, want, 1e-5), input(j, c))
}
