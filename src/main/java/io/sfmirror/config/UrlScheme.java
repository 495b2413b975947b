package io.sfmirror.config;

/**
 * How target.url is read for one built-in database.
 *
 * @param name the word after {@code jdbc:}, in lower case
 */
public record UrlScheme(String name, Reader reader) {
  /** Notes any mistake under {@link TargetConfig#URL}. */
  public interface Reader {
    /** Takes what follows {@code jdbc:name:}, and returns what is to be used in its place. */
    String read(String address, Section target);
  }

  /**
   * For {@code //host:port/database?properties}. It refuses a password in the wrong place, which
   * the driver would quote in its error, or send to name resolution.
   *
   * @param takesLoginBeforeHost whether the driver knows {@code //user:password@host}
   */
  public static UrlScheme ofServer(String name, boolean takesLoginBeforeHost) {
    return new UrlScheme(
        name,
        (address, target) -> {
          // As in //user:pass/word@host, where the slash makes the rest a database's name.
          boolean loginHasSeparator =
              address.matches("//[^/?#@:,\\[(]*:\\d*[^\\d/?#@,][^/?#@]*[/?#].*@.*");
          // As in //host/crm password=secret.
          boolean passwordFollowsBlank = address.matches("(?is)[^?]*\\s(password|pwd)\\b.*");
          boolean loginIsBeforeHost = address.matches("//[^/?]*@.*");
          if (loginHasSeparator
              || passwordFollowsBlank
              || (loginIsBeforeHost && !takesLoginBeforeHost)) {
            target.problem(
                TargetConfig.URL,
                "target.url has a user or password where the driver would read a host or database."
                    + " Give them as target.user and target.password.");
          }
          return address;
        });
  }

  /** What its URLs begin with. */
  public String prefix() {
    return "jdbc:" + name + ":";
  }
}
