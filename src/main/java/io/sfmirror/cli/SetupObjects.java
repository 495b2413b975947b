package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.number;
import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.wrapped;

import io.sfmirror.command.Check;
import io.sfmirror.command.OrgSurvey;
import io.sfmirror.config.Config;
import io.sfmirror.config.NameLists;
import io.sfmirror.privacy.PersonalData;
import io.sfmirror.text.Lists;
import io.sfmirror.text.Plural;
import java.util.List;

/**
 * The last step of {@code setup}: the objects, the parents that they need, and their personal data.
 */
record SetupObjects(SetupSession session, SetupCommand given, OrgSurvey org) {
  private static final int MOST_LISTED = 25;
  private static final int MOST_NAMED = 8;

  void choose() {
    ConfigDraft draft = session.draft();
    List<OrgSurvey.Size> sizes = org.sizes();
    printSizes(sizes);
    given.exclude.forEach(list -> draft.exclude.addAll(NameLists.split(list)));
    given.hash.forEach(list -> draft.hash.addAll(NameLists.split(list)));
    // A mistake in those options is not one that another list of objects would mend.
    session.config();
    OrgSurvey.Choice listed =
        session.untilItWorks("objects", isRetry -> askForObjects(sizes, isRetry));
    OrgSurvey.Choice choice = offerProtection(offerParents(listed));
    draft.unprotected = PersonalData.in(choice.described());
    choice
        .warnings()
        .forEach(
            warning ->
                session.show(List.of(Check.Finding.note("objects", Check.Level.WARNING, warning))));
    session.show(
        List.of(
            Check.Finding.note(
                "objects",
                Check.Level.OK,
                Plural.of(choice.objects().size(), "object")
                    + " can be replicated: "
                    + Lists.abridged(choice.objects(), MOST_NAMED)
                    + ".")));
  }

  private void printSizes(List<OrgSurvey.Size> sizes) {
    session.say("");
    TextTable table = new TextTable(text("Object"), number("Rows (about)"));
    sizes.stream().limit(MOST_LISTED).forEach(size -> table.add(size.object(), size.rows()));
    table.print(session.terminal());
    if (sizes.size() > MOST_LISTED) {
      session.say(
          "These are the largest of "
              + sizes.size()
              + ". Later, 'sfmirror objects' lists them all.");
    }
    session.say("");
  }

  private OrgSurvey.Choice askForObjects(List<OrgSurvey.Size> sizes, boolean isRetry) {
    String list =
        given.objects.isEmpty() || isRetry
            ? session
                .questions()
                .ask("Objects to replicate", String.join(", ", OrgSurvey.suggestion(sizes)))
            : given.objects;
    session.draft().objects.clear();
    session.draft().objects.addAll(NameLists.split(list.replace(' ', ',')));
    return examine();
  }

  private OrgSurvey.Choice offerParents(OrgSurvey.Choice choice) {
    if (!choice.otherParents().isEmpty()) {
      session.say(
          "Their lookups also lead to "
              + Lists.abridged(choice.otherParents(), MOST_NAMED)
              + ". Add any that you want to join to the config's list.");
    }
    if (choice.usualParents().isEmpty() || given.noLookups) {
      return choice;
    }
    String parents = String.join(" and ", choice.usualParents());
    if (!session.questions().confirm("Add " + parents + ", which their lookups need?", true)) {
      return choice;
    }
    session.say("Added " + parents + ".");
    session.draft().objects.addAll(choice.usualParents());
    return examine();
  }

  private OrgSurvey.Choice offerProtection(OrgSurvey.Choice choice) {
    List<PersonalData.Finding> findings = PersonalData.in(choice.described());
    if (findings.isEmpty()) {
      return choice;
    }
    session.say("");
    session.say("These fields are likely to hold personal data. Free text may hold more.");
    TextTable table = new TextTable(text("Rule"), text("Advice"), wrapped("Fields"));
    findings.forEach(
        finding ->
            table.add(
                finding.rule(),
                finding.hash() ? "hash" : "exclude",
                finding.hash() ? Lists.abridged(finding.fields(), MOST_NAMED) : ""));
    table.print(session.terminal());
    // A script says with --exclude and --hash what it wants protected.
    if (!session.questions().confirm("Protect them as advised?", session.questions().canAsk())) {
      session.say("They are copied as they are. The config lists them in a comment.");
      return choice;
    }
    findings.forEach(
        finding ->
            (finding.hash() ? session.draft().hash : session.draft().exclude).add(finding.rule()));
    return examine();
  }

  /** The database is not looked at, and so not connected to. */
  private OrgSurvey.Choice examine() {
    Config config = session.config();
    return org.examine(config, Wiring.privacyOf(config, Wiring.targetOf(config)));
  }
}
