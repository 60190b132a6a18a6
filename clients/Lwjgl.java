import static org.lwjgl.opencl.CL12.*;
import static org.lwjgl.opencl.KHRPCIBusInfo.CL_DEVICE_PCI_BUS_INFO_KHR;
import static org.lwjgl.system.MemoryStack.*;
import static org.lwjgl.system.MemoryUtil.NULL;

import java.nio.IntBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.lwjgl.opencl.CL;

/** Squares a rectangle of a grid through LWJGL 3. Run it with assertions on. */
public class Lwjgl {
    static final String SOURCE = "kernel void square(global int *v) { size_t i = get_global_id(0); v[i] *= v[i]; }";
    static final IntBuffer NO_STATUS = null;

    public static void main(String[] args) throws Exception {
        var handle = stackMallocPointer(1);
        check(clGetPlatformIDs(handle, NO_STATUS));
        long platform = handle.get(0);
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, handle, NO_STATUS));
        long device = handle.get(0);
        long context = clCreateContext(null, device, null, NULL, NO_STATUS);
        long queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NO_STATUS);

        compute(context, device, queue);

        check(clRetainCommandQueue(queue));
        assert queueInfo(queue, CL_QUEUE_CONTEXT) == context && queueInfo(queue, CL_QUEUE_DEVICE) == device;
        assert queueInfo(queue, CL_QUEUE_PROPERTIES) == CL_QUEUE_PROFILING_ENABLE;
        assert queueInfo(queue, CL_QUEUE_REFERENCE_COUNT) == 2;

        var capabilities = CL.createDeviceCapabilities(device, CL.createPlatformCapabilities(platform));
        assert capabilities.OpenCL30 && !capabilities.cl_khr_pci_bus_info;
        assert clGetDeviceInfo(device, CL_DEVICE_PCI_BUS_INFO_KHR, stackMallocInt(4), null) == CL_INVALID_VALUE;
    }

    static void compute(long context, long device, long queue) throws Exception {
        long program = clCreateProgramWithSource(context, SOURCE, NO_STATUS);
        check(clBuildProgram(program, device, "", null, NULL));
        long kernel = clCreateKernel(program, "square", NO_STATUS);
        long grid = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, stackCallocInt(16), NO_STATUS);
        check(clSetKernelArg1p(kernel, 0, grid));

        var zero = stackPointers(0, 0, 0);
        check(clEnqueueWriteBufferRect(queue, grid, true, stackPointers(4, 1, 0), zero, stackPointers(8, 2, 1), 16, 0, 0, 0,
                stackInts(2, 3, 4, 5), null, null));
        var run = stackMallocPointer(1);
        var status = new CompletableFuture<Integer>();
        check(clEnqueueNDRangeKernel(queue, kernel, 1, null, stackPointers(16), null, null, run));
        check(clSetEventCallback(run.get(0), CL_COMPLETE, (event, reached, data) -> status.complete(reached), NULL));
        assert status.get(30, TimeUnit.SECONDS) == CL_COMPLETE;

        var got = stackMallocInt(6);
        check(clEnqueueReadBufferRect(queue, grid, true, stackPointers(0, 1, 0), zero, stackPointers(12, 2, 1), 16, 0, 0, 0,
                got, null, null));
        assert got.equals(stackInts(0, 4, 9, 0, 16, 25));
    }

    static long queueInfo(long queue, int name) {
        var value = stackCallocLong(1);
        check(clGetCommandQueueInfo(queue, name, value, null));
        return value.get(0);
    }

    static void check(int status) {
        assert status == CL_SUCCESS : status;
    }
}
