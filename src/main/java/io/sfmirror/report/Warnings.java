package io.sfmirror.report;

import io.sfmirror.secret.Secrets;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * One object's warnings: each once, in order, and with secrets masked. Any thread may add to them.
 */
public final class Warnings {
  private final Secrets secrets;
  private final Set<String> warnings = new LinkedHashSet<>();

  public Warnings(Secrets secrets) {
    this.secrets = secrets;
  }

  public synchronized void add(String warning) {
    warnings.add(secrets.redact(warning));
  }

  /** For other text that is stored with the warnings. */
  public String redact(String text) {
    return secrets.redact(text);
  }

  public synchronized List<String> list() {
    return List.copyOf(warnings);
  }
}
