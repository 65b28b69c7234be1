package io.restitch.rdma.cm;

import io.restitch.rdma.mad.Mad;
import io.restitch.rdma.mad.MadHeader;
import io.restitch.rdma.value.Bytes;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The kinds of message, each an attribute of the CM class. */
public enum CmType {
  /** Asks for a connection. */
  REQ(0x10, 92),
  /** Asks for more time to answer. */
  MRA(0x11, 222),
  /** Rejects a request or a reply. */
  REJ(0x12, 148),
  /** Accepts a request. */
  REP(0x13, 196),
  /** Completes a handshake. */
  RTU(0x14, 224),
  /** Asks to disconnect. */
  DREQ(0x15, 220),
  /** Confirms a disconnect. */
  DREP(0x16, 224),
  /** Asks for the UD queue pair of a service. */
  SIDR_REQ(0x17, 216),
  /** Names the UD queue pair of a service. */
  SIDR_REP(0x18, 136),
  /** Proposes an alternate path. */
  LAP(0x19, 168),
  /** Answers the proposal of an alternate path. */
  APR(0x1A, 148);

  /** The length of every message, after the MAD header. The private data is at its end. */
  static final int BODY_LENGTH = Mad.LENGTH - MadHeader.LENGTH;

  private static final CmType[] ALL = values();

  private final int attributeId;
  private final int privateDataLength;

  CmType(int attributeId, int privateDataLength) {
    this.attributeId = attributeId;
    this.privateDataLength = privateDataLength;
  }

  /** Returns the MAD's AttributeID. */
  public int attributeId() {
    return attributeId;
  }

  /** Returns how many bytes of private data the message has. */
  public int privateDataLength() {
    return privateDataLength;
  }

  static @Nullable CmType of(int attributeId) {
    int index = attributeId - REQ.attributeId;
    return index >= 0 && index < ALL.length ? ALL[index] : null;
  }

  int privateDataOffset() {
    return BODY_LENGTH - privateDataLength;
  }

  Bytes readPrivateData(MemorySegment buffer, long body) {
    return Bytes.copyOf(buffer, body + privateDataOffset(), privateDataLength);
  }

  Bytes pad(Bytes privateData) {
    return privateData.paddedTo(privateDataLength);
  }
}
