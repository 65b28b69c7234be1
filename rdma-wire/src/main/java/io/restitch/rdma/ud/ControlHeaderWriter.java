package io.restitch.rdma.ud;

import io.restitch.rdma.bytes.BigEndian;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;

/**
 * A reusable writer of a {@link ControlHeader}. Fields keep the low bits of their value.
 *
 * {@snippet :
 * int length = writer.wrap(buffer, Neth.LENGTH).reply(epId).sender("node1", pid).length();
 * }
 */
public final class ControlHeaderWriter {
  private MemorySegment buffer = MemorySegment.NULL;
  private long offset;
  private int length;

  /** Creates a writer that is aimed at nothing. */
  public ControlHeaderWriter() {}

  /** Aims at the bytes after a neth, and zeroes {@link ControlHeader#LENGTH} of them. */
  public ControlHeaderWriter wrap(MemorySegment buffer, long offset) {
    for (int at = 0; at < ControlHeader.LENGTH; at += Long.BYTES) {
      buffer.set(LittleEndian.LONG, offset + at, 0);
    }
    this.buffer = buffer;
    this.offset = offset;
    length = ControlHeader.LENGTH;
    return this;
  }

  /** Makes it a CREQ from endpoint {@code epId} of queue pair {@code qpNum} on {@code port}. */
  public ControlHeaderWriter request(DeviceAddress port, int qpNum, int epId) {
    BigEndian.put8(buffer, offset, ControlHeader.CREQ);
    LittleEndian.put24(buffer, offset + ControlHeader.QP_NUM, qpNum);
    LittleEndian.put24(buffer, offset + ControlHeader.EP_ID, epId);
    length = ControlHeader.LENGTH + port.write(buffer, offset + ControlHeader.LENGTH);
    return this;
  }

  /** Makes it a CREP from endpoint {@code srcEpId}. */
  public ControlHeaderWriter reply(int srcEpId) {
    BigEndian.put8(buffer, offset, ControlHeader.CREP);
    buffer.set(LittleEndian.INT, offset + ControlHeader.SRC_EP_ID, srcEpId);
    return this;
  }

  /** Sets a CREQ's connection number. */
  public ControlHeaderWriter connSn(int connSn) {
    buffer.set(LittleEndian.INT, offset + ControlHeader.CONN_SN, connSn);
    return this;
  }

  /** Sets a CREQ's path index. */
  public ControlHeaderWriter pathIndex(int pathIndex) {
    BigEndian.put8(buffer, offset + ControlHeader.PATH_INDEX, pathIndex);
    return this;
  }

  /** Names the sender for the peer's log. The name is cut to 15 bytes, to leave room for a NUL. */
  public ControlHeaderWriter sender(String hostName, int pid) {
    byte[] name = hostName.getBytes(StandardCharsets.US_ASCII);
    int kept = Math.min(name.length, ControlHeader.HOST_NAME_LENGTH - 1);
    long at = offset + ControlHeader.HOST_NAME;
    MemorySegment.copy(name, 0, buffer, ValueLayout.JAVA_BYTE, at, kept);
    BigEndian.put8(buffer, at + kept, 0);
    buffer.set(LittleEndian.INT, offset + ControlHeader.PID, pid);
    return this;
  }

  /** Returns the encoded length, with a CREQ's device address. */
  public int length() {
    return length;
  }
}
