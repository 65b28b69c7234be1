package io.restitch.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Calls through a context's table of operations, as the inline functions of {@code verbs.h} do.
 * Each operation takes up to three integers or pointers and returns an {@code int}.
 */
@SuppressWarnings("restricted") // The package documents that it needs native access.
final class Operations {
  private static final FunctionDescriptor SHAPE =
      FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG);
  private static final MethodHandle CALL = Linker.nativeLinker().downcallHandle(SHAPE);
  private static final MethodHandle CALL_BRIEFLY =
      Linker.nativeLinker().downcallHandle(SHAPE, Linker.Option.critical(false));

  private Operations() {}

  static MemorySegment find(long context, Field.I64 operation) {
    return MemorySegment.ofAddress(operation.get(context));
  }

  /** Calls an operation that may enter the kernel, as a software device's doorbell does. */
  static int call(MemorySegment operation, long a, long b, long c) {
    try {
      return (int) CALL.invokeExact(operation, a, b, c);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  /** Calls an operation that only touches a ring in memory, without leaving the Java state. */
  static int callBriefly(MemorySegment operation, long a, long b, long c) {
    try {
      return (int) CALL_BRIEFLY.invokeExact(operation, a, b, c);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  /** A downcall declares {@link Throwable}, but throws nothing that is checked. */
  static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return (RuntimeException) thrown;
  }
}
