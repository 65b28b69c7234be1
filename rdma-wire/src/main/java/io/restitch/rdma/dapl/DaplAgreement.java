package io.restitch.rdma.dapl;

/**
 * What the local side of a connection uses, once it knows its peer.
 *
 * @param version the lower of the two versions
 * @param readsOut how many RDMA reads the local side may have outstanding
 * @param portBits how wide a ucm port may be: 16, or 24 from version 8
 * @param mtuBytes the path MTU
 */
public record DaplAgreement(int version, int readsOut, int portBits, int mtuBytes) {}
