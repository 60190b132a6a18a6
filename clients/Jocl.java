import static org.jocl.CL.*;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jocl.*;

/** Squares a rectangle of a grid through JOCL. Run it with assertions on. */
public class Jocl {
    static final String SOURCE = "kernel void square(global int *v) { size_t i = get_global_id(0); v[i] *= v[i]; }";
    static final int DEVICE_PCI_BUS_INFO_KHR = 0x410F;

    public static void main(String[] args) throws Exception {
        setExceptionsEnabled(true);
        var platforms = new cl_platform_id[1];
        var devices = new cl_device_id[1];
        clGetPlatformIDs(1, platforms, null);
        clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_CPU, 1, devices, null);
        var context = clCreateContext(null, 1, devices, null, null, null);
        var properties = new cl_queue_properties();
        properties.addProperty(CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE);
        var queue = clCreateCommandQueueWithProperties(context, devices[0], properties, null);

        compute(context, queue);
        checkQueue(queue, context, devices[0]);
        checkNoPci(devices[0]);
        clReleaseCommandQueue(queue);
        clReleaseContext(context);
    }

    static void compute(cl_context context, cl_command_queue queue) throws Exception {
        var program = clCreateProgramWithSource(context, 1, new String[] {SOURCE}, null, null);
        clBuildProgram(program, 0, null, null, null, null);
        var kernel = clCreateKernel(program, "square", null);
        var grid = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 64, Pointer.to(new int[16]), null);
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(grid));

        long[] zero = {0, 0, 0};
        clEnqueueWriteBufferRect(queue, grid, true, new long[] {4, 1, 0}, zero, new long[] {8, 2, 1}, 16, 0, 0, 0,
                Pointer.to(new int[] {2, 3, 4, 5}), 0, null, null);
        var run = new cl_event();
        var status = new CompletableFuture<Integer>();
        clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {16}, null, 0, null, run);
        clSetEventCallback(run, CL_COMPLETE, (event, reached, data) -> status.complete(reached), null);
        assert status.get(30, TimeUnit.SECONDS) == CL_COMPLETE;

        var got = new int[6];
        clEnqueueReadBufferRect(queue, grid, true, new long[] {0, 1, 0}, zero, new long[] {12, 2, 1}, 16, 0, 0, 0,
                Pointer.to(got), 0, null, null);
        assert Arrays.equals(got, new int[] {0, 4, 9, 0, 16, 25}) : Arrays.toString(got);
    }

    static void checkQueue(cl_command_queue queue, cl_context context, cl_device_id device) {
        var contexts = new cl_context[1];
        var devices = new cl_device_id[1];
        var flags = new long[1];
        var count = new int[1];
        clRetainCommandQueue(queue);
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, Sizeof.cl_context, Pointer.to(contexts), null);
        clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, Sizeof.cl_device_id, Pointer.to(devices), null);
        clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, Sizeof.cl_ulong, Pointer.to(flags), null);
        clGetCommandQueueInfo(queue, CL_QUEUE_REFERENCE_COUNT, Sizeof.cl_uint, Pointer.to(count), null);
        clReleaseCommandQueue(queue);
        assert context.equals(contexts[0]) && device.equals(devices[0]);
        assert flags[0] == CL_QUEUE_PROFILING_ENABLE && count[0] == 2;
    }

    static void checkNoPci(cl_device_id device) {
        var extensions = new byte[1 << 14];
        clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, extensions.length, Pointer.to(extensions), null);
        assert !new String(extensions).contains("cl_khr_pci_bus_info");
        setExceptionsEnabled(false);
        assert clGetDeviceInfo(device, DEVICE_PCI_BUS_INFO_KHR, 16, Pointer.to(new int[4]), null) == CL_INVALID_VALUE;
    }
}
