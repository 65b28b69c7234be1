package io.restitch.rdma.transport;

import java.util.HexFormat;

/** One of the 256 opcodes, with the headers that it brings. There is one instance of each. */
public final class Opcode {
  private static final int SERVICE_SHIFT = 5;
  private static final int NATIVE_CNP = 0x80;
  private static final Extension[] EXTENSIONS = Extension.values();
  private static final Opcode[] ALL = all();

  /** Whether there is an ImmDt or an IETH. */
  final boolean hasTrailer;

  /** How many bytes in front of the payload are reassembled with it: a WRITE's RETH, and ImmDt. */
  final int prefixLength;

  private final int value;
  private final Service service;
  private final Operation operation;
  private final int extensions;
  private final byte[] offsets = new byte[EXTENSIONS.length];
  private final int headersLength;

  private Opcode(int value, Service service, Operation operation) {
    this.value = value;
    this.service = service;
    this.operation = operation;
    extensions = operation == Operation.UNKNOWN ? 0 : operation.extensions | serviceExtensions();
    int length = Bth.LENGTH;
    for (int i = 0; extensions >> i != 0; i++) {
      offsets[i] = (byte) length;
      length += has(EXTENSIONS[i]) ? EXTENSIONS[i].length() : 0;
    }
    headersLength = length;
    hasTrailer = has(Extension.IMMDT) || has(Extension.IETH);
    prefixLength = has(Extension.RETH) ? length - offsetOf(Extension.RETH) : 0;
  }

  /** Returns the opcode whose value is the low byte of {@code value}. */
  public static Opcode of(int value) {
    return ALL[value & 0xFF];
  }

  /** Returns the opcode for an operation, and throws if the service does not have it. */
  public static Opcode of(Service service, Operation operation) {
    Opcode opcode = of(valueOf(service, operation));
    if (opcode.operation != operation || operation == Operation.UNKNOWN) {
      throw new IllegalArgumentException(service + " has no opcode for " + operation);
    }
    return opcode;
  }

  /** Returns the byte on the wire. */
  public int value() {
    return value;
  }

  /** Returns the transport service. */
  public Service service() {
    return service;
  }

  /** Returns what the packet does. */
  public Operation operation() {
    return operation;
  }

  /** Tells whether packets with this opcode carry an extended header. */
  public boolean has(Extension extension) {
    return (extensions & extension.bit()) != 0;
  }

  /** Returns how far from the start of the BTH a header is, and throws if there is none. */
  @SuppressWarnings("EnumOrdinal") // An index into an array that was filled in the same order.
  public int offsetOf(Extension extension) {
    if (!has(extension)) {
      throw new IllegalStateException(this + " has no " + extension);
    }
    return offsets[extension.ordinal()];
  }

  /** Returns the length of the BTH and the extended headers together. */
  public int headersLength() {
    return headersLength;
  }

  /** Prints the name, as in {@code RC_SEND_FIRST}, {@code CNP} or {@code UNKNOWN_0xe0}. */
  public StringBuilder appendTo(StringBuilder out) {
    if (operation == Operation.UNKNOWN) {
      return HexFormat.of().toHexDigits(out.append("UNKNOWN_0x"), (byte) value);
    }
    return (service == Service.CNP ? out : out.append(service).append('_')).append(operation);
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }

  private int serviceExtensions() {
    boolean request = !operation.isResponse();
    if (service == Service.RD) {
      return Extension.RDETH.bit() | (request ? Extension.DETH.bit() : 0);
    }
    if (service == Service.XRC && request) {
      return Extension.XRCETH.bit();
    }
    return service == Service.UD ? Extension.DETH.bit() : 0;
  }

  @SuppressWarnings("EnumOrdinal") // Service documents its order as that of the wire.
  private static int valueOf(Service service, Operation operation) {
    return (service.ordinal() << SERVICE_SHIFT) | operation.code;
  }

  private static Opcode[] all() {
    var all = new Opcode[256];
    Service[] services = Service.values();
    for (Service service : services) {
      for (Operation operation : Operation.values()) {
        if (offers(service, operation)) {
          int value = valueOf(service, operation);
          all[value] = new Opcode(value, service, operation);
        }
      }
    }
    all[NATIVE_CNP] = new Opcode(NATIVE_CNP, Service.CNP, Operation.CNP);
    for (int value = 0; value < all.length; value++) {
      if (all[value] == null) {
        Service service = services[Math.min(value >> SERVICE_SHIFT, services.length - 1)];
        all[value] = new Opcode(value, service, Operation.UNKNOWN);
      }
    }
    return all;
  }

  private static boolean offers(Service service, Operation operation) {
    if (operation == Operation.CNP || operation == Operation.UNKNOWN) {
      return operation == Operation.CNP && service == Service.CNP;
    }
    return switch (service) {
      case RC, XRC -> true;
      case UC -> operation.code < Operation.READ_REQUEST.code;
      case RD -> operation.code <= Operation.FETCH_ADD.code;
      case UD -> operation == Operation.SEND_ONLY || operation == Operation.SEND_ONLY_IMMEDIATE;
      case CNP, VENDOR -> false;
    };
  }
}
