package io.restitch.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout.PathElement;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A system library, loaded at its first call.
 *
 * <p>Every function used takes at most six integers or pointers, which 64-bit Linux passes in
 * registers. So one method handle serves them all, and a callee ignores the registers it has no
 * parameter for. The data path has handles of its own, in {@link Operations}.
 */
@SuppressWarnings("restricted") // The package documents that it needs native access.
final class Library {
  static final Library LIBC = new Library("libc.so.6", "libc6");
  static final Library VERBS = new Library("libibverbs.so.1", "libibverbs1 and ibverbs-providers");
  static final Library CM = new Library("librdmacm.so.1", "librdmacm1");
  static final Library UMAD = new Library("libibumad.so.3", "libibumad3");

  private static final int ARGUMENTS = 6;
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
              Linker.Option.captureCallState("errno"));
  private static final long ERRNO =
      Linker.Option.captureStateLayout().byteOffset(PathElement.groupElement("errno"));
  private static final ThreadLocal<MemorySegment> CALL_STATE =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(Linker.Option.captureStateLayout()));

  private final String file;
  private final String packages;
  private final Map<String, MemorySegment> functions = new ConcurrentHashMap<>();

  Library(String file, String packages) {
    this.file = file;
    this.packages = packages;
  }

  /** Calls a function and returns its result, of which a C {@code int} is the low half. */
  long call(String function, long... arguments) {
    long[] all = Arrays.copyOf(arguments, ARGUMENTS);
    return call(function, all[0], all[1], all[2], all[3], all[4], all[5]);
  }

  /** The same, without garbage once C2 has compiled it. */
  long call(String function, long a, long b, long c, long d, long e, long f) {
    try {
      return (long) CALL.invokeExact(address(function), CALL_STATE.get(), a, b, c, d, e, f);
    } catch (Throwable t) {
      throw Operations.unchecked(t);
    }
  }

  /** Calls a function and leaves errno unread, which makes no garbage under any compiler. */
  int callWithoutErrno(String function, long a, long b, long c) {
    return Operations.call(address(function), a, b, c);
  }

  /** Calls a function that returns a pointer, or null with errno set. */
  long create(String function, long... arguments) {
    long pointer = call(function, arguments);
    if (pointer == 0) {
      throw Libc.failure(function, errno());
    }
    return pointer;
  }

  /** Calls a function that returns 0, or -1 with errno set, or an error number of either sign. */
  void run(String function, long... arguments) {
    int result = (int) call(function, arguments);
    if (result != 0) {
      throw Libc.failure(function, errorOf(result));
    }
  }

  /** Returns the error number that the result of this thread's latest call stands for. */
  static int errorOf(int result) {
    return result == -1 ? errno() : Math.abs(result);
  }

  /** Returns errno as this thread's latest call left it. */
  static int errno() {
    return CALL_STATE.get().get(JAVA_INT, ERRNO);
  }

  private MemorySegment address(String function) {
    MemorySegment address = functions.get(function);
    if (address == null) {
      address = find(function);
      functions.put(function, address);
    }
    return address;
  }

  private MemorySegment find(String function) {
    SymbolLookup library;
    try {
      library = SymbolLookup.libraryLookup(file, Arena.global());
    } catch (IllegalArgumentException e) {
      String advice = "cannot load %s: install rdma-core (on Debian and Ubuntu, %s)";
      throw new VerbsException(advice.formatted(file, packages), 0);
    }
    String tooOld = file + " has no " + function + ": install rdma-core 32 or later";
    return library.find(function).orElseThrow(() -> new VerbsException(tooOld, 0));
  }
}
