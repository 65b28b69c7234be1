/** What {@code bin/bench} runs: it times each comparison and prints a line for it. */
@NullMarked
package io.restitch.benchmarks.runner;

import org.jspecify.annotations.NullMarked;
