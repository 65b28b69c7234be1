package io.restitch.rdma.cm;

import static io.restitch.rdma.bytes.BigEndian.put64;
import static io.restitch.rdma.bytes.BigEndian.words;

import io.restitch.rdma.mad.Mad;
import io.restitch.rdma.mad.MadHeader;
import io.restitch.rdma.mad.MadHeaderWriter;
import io.restitch.rdma.mad.MadMethod;
import io.restitch.rdma.mad.MgmtClass;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One whole CM MAD.
 *
 * @param tid the transaction id
 * @param attributeModifier the options of enhanced connection establishment, or 0
 * @param message the body
 */
public record CmMad(long tid, int attributeModifier, CmMessage message) {
  private static final int CLASS_VERSION = 2;

  /** Why some bytes are no CM message. */
  public enum Fault {
    /** They are fewer than a MAD. */
    TRUNCATED,
    /** The MAD is of another class. */
    OTHER_CLASS,
    /** The base version is not 1, or the class version not 2. */
    UNSUPPORTED_VERSION,
    /**
     * The method is not Send, or the attribute is none of {@link CmType}, such as ClassPortInfo.
     */
    NOT_A_MESSAGE
  }

  /** Creates a MAD with no attribute modifier. */
  public CmMad(long tid, CmMessage message) {
    this(tid, 0, message);
  }

  /** Returns why {@link #decode} refuses these bytes, or null if it does not. */
  public static @Nullable Fault check(MemorySegment buffer, long offset, int length) {
    return check(new MadHeader(), buffer, offset, length);
  }

  private static @Nullable Fault check(
      MadHeader header, MemorySegment buffer, long offset, int length) {
    if (!header.wrap(buffer, offset, length)) {
      return Fault.TRUNCATED;
    }
    if (header.mgmtClass() != MgmtClass.CM) {
      return Fault.OTHER_CLASS;
    }
    if (header.baseVersion() != Mad.BASE_VERSION || header.classVersion() != CLASS_VERSION) {
      return Fault.UNSUPPORTED_VERSION;
    }
    if (header.method() != MadMethod.SEND || CmType.of(header.attributeId()) == null) {
      return Fault.NOT_A_MESSAGE;
    }
    return length < Mad.LENGTH ? Fault.TRUNCATED : null;
  }

  /** Reads a MAD, ignoring reserved bits. If the result is empty, {@link #check} says why. */
  public static Optional<CmMad> decode(MemorySegment buffer, long offset, int length) {
    var header = new MadHeader();
    if (check(header, buffer, offset, length) != null) {
      return Optional.empty();
    }
    long body = offset + MadHeader.LENGTH;
    CmMessage message =
        switch (Objects.requireNonNull(CmType.of(header.attributeId()))) {
          case REQ -> Req.read(buffer, body);
          case MRA -> Mra.read(buffer, body);
          case REJ -> Rej.read(buffer, body);
          case REP -> Rep.read(buffer, body);
          case RTU -> Rtu.read(buffer, body);
          case DREQ -> Dreq.read(buffer, body);
          case DREP -> Drep.read(buffer, body);
          case SIDR_REQ -> SidrReq.read(buffer, body);
          case SIDR_REP -> SidrRep.read(buffer, body);
          case LAP -> Lap.read(buffer, body);
          case APR -> Apr.read(buffer, body);
        };
    return Optional.of(new CmMad(header.tid(), header.attributeModifier(), message));
  }

  /** Writes the {@link Mad#LENGTH} bytes of the MAD, with zeros in the reserved bits. */
  public void encode(MemorySegment buffer, long offset) {
    // In a slice of a constant size, the compiler checks no constant offset again.
    MemorySegment mad = buffer.asSlice(offset, Mad.LENGTH);
    CmType type = message.type();
    var header = new MadHeaderWriter();
    header.wrap(mad, 0, MgmtClass.CM, CLASS_VERSION, MadMethod.SEND, tid, type.attributeId());
    if (attributeModifier != 0) { // wrap has written 0
      header.attributeModifier(attributeModifier);
    }
    writeFields(mad, MadHeader.LENGTH);
    message.privateData().copyTo(mad, MadHeader.LENGTH + type.privateDataOffset());
  }

  /** Writes every byte of the message up to its private data. */
  private void writeFields(MemorySegment mad, long body) {
    if (message instanceof CmMessage.OfConnection named) {
      put64(mad, body, words(named.localCommId(), named.remoteCommId()));
    }
    switch (message.type()) {
      case REQ -> ((Req) message).write(mad, body);
      case MRA -> ((Mra) message).write(mad, body);
      case REJ -> ((Rej) message).write(mad, body);
      case REP -> ((Rep) message).write(mad, body);
      case RTU, DREP -> {}
      case DREQ -> ((Dreq) message).write(mad, body);
      case SIDR_REQ -> ((SidrReq) message).write(mad, body);
      case SIDR_REP -> ((SidrRep) message).write(mad, body);
      case LAP -> ((Lap) message).write(mad, body);
      case APR -> ((Apr) message).write(mad, body);
    }
  }

  /** Prints the message's main fields on one line. */
  public StringBuilder appendTo(StringBuilder text) {
    return message.appendTo(text);
  }
}
