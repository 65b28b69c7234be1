/**
 * RDMA verbs on the system's {@code libibverbs}, {@code librdmacm} and {@code libibumad}, for
 * 64-bit Linux. Start at {@link io.restitch.rdma.verbs.Device}.
 *
 * <p>This is the only package that calls native code, and the only one that needs {@code
 * --enable-native-access}. Misuse is an {@link IllegalStateException}, an {@link
 * IllegalArgumentException}, an {@link IndexOutOfBoundsException} or a {@link
 * WrongThreadException}; a failure of the system is a {@link
 * io.restitch.rdma.verbs.VerbsException}.
 */
@NullMarked
package io.restitch.rdma.verbs;

import org.jspecify.annotations.NullMarked;
