package io.restitch.rdma.dapl;

import io.restitch.rdma.value.PathMtu;
import io.restitch.sequencing.Arguments;

/**
 * What the local side offers.
 *
 * @param version the protocol version to speak, from 6 to 9
 * @param readsIn how many RDMA reads the local side serves at once
 * @param readsOut how many RDMA reads it would like to have outstanding
 * @param mtuBytes the largest MTU that the port may use: 256, 512, 1024, 2048 or 4096
 * @param mtuOverride whether that MTU also holds for a peer that states none, as it does when
 *     {@code DAPL_IB_MTU} is set
 */
public record DaplSettings(
    int version, int readsIn, int readsOut, int mtuBytes, boolean mtuOverride) {
  private static final int FALLBACK_MTU_BYTES = 2048;
  private static final int DEFAULT_READS = 4;

  /** Checks each setting. */
  public DaplSettings {
    Arguments.within("version", version, DaplMessage.MIN_VERSION, DaplMessage.LATEST_VERSION);
    Arguments.within("readsIn", readsIn, 0, 0xFF);
    Arguments.within("readsOut", readsOut, 0, 0xFF);
    PathMtu.code(mtuBytes);
  }

  /** Returns version 9 with four reads each way and no override, for a port's active MTU. */
  public static DaplSettings of(int mtuBytes) {
    return new DaplSettings(
        DaplMessage.LATEST_VERSION, DEFAULT_READS, DEFAULT_READS, mtuBytes, false);
  }

  /** Returns these settings in another version. */
  public DaplSettings withVersion(int version) {
    return new DaplSettings(version, readsIn, readsOut, mtuBytes, mtuOverride);
  }

  /** Returns these settings with other limits on RDMA reads. */
  public DaplSettings withReads(int readsIn, int readsOut) {
    return new DaplSettings(version, readsIn, readsOut, mtuBytes, mtuOverride);
  }

  /** Returns these settings with an MTU that also holds for a peer that states none. */
  public DaplSettings withMtuOverride(int mtuBytes) {
    return new DaplSettings(version, readsIn, readsOut, mtuBytes, true);
  }

  /**
   * Works out a connection's parameters from the peer's request or reply. It is a pure function.
   *
   * <p>A field counts only if both versions have it. With no MTU from the peer, the result is the
   * override, or else 2048, or the local MTU if the port cannot carry 2048.
   */
  public DaplResult<DaplAgreement> negotiate(DaplMessage peer) {
    int common = Math.min(version, peer.version());
    int peerReads = common >= Fields.READS_SINCE ? peer.readsIn().orElseThrow() : readsOut;
    int peerMtuBytes = mtuOverride ? mtuBytes : FALLBACK_MTU_BYTES;
    if (common >= Fields.MTU_SINCE) {
      int code = peer.mtuCode().orElseThrow();
      boolean unstated = code == 0 && peer instanceof UcmMessage;
      if (PathMtu.bytes(code) != 0) {
        peerMtuBytes = PathMtu.bytes(code);
      } else if (!unstated) {
        return new DaplResult.Refused<>(DaplRefusal.MTU_OUT_OF_RANGE);
      }
    }
    return new DaplResult.Ok<>(
        new DaplAgreement(
            common,
            Math.min(readsOut, peerReads),
            common >= Fields.WIDE_PORTS_SINCE ? 24 : 16,
            Math.min(mtuBytes, peerMtuBytes)));
  }
}
