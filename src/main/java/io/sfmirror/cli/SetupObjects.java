package io.sfmirror.cli;

import static io.sfmirror.cli.TextTable.number;
import static io.sfmirror.cli.TextTable.text;
import static io.sfmirror.cli.TextTable.wrapped;

import io.sfmirror.command.OrgSurvey;
import io.sfmirror.config.NameLists;
import io.sfmirror.privacy.PersonalData;
import io.sfmirror.report.Finding;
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
    ConfigDraft draft = session.draft;
    List<OrgSurvey.Size> sizes = org.sizes();
    printSizes(sizes);
    given.exclude.forEach(list -> draft.exclude.addAll(NameLists.split(list)));
    given.hash.forEach(list -> draft.hash.addAll(NameLists.split(list)));
    // Checks --exclude and --hash now, as asking for other objects could not mend a mistake in
    // them.
    session.config();
    OrgSurvey.Choice listed =
        session.untilItWorks("objects", isRetry -> askForObjects(sizes, isRetry));
    SetupExtras extras =
        new SetupExtras(session, given, org, sizes.stream().map(OrgSurvey.Size::object).toList());
    OrgSurvey.Choice choice = offerProtection(extras.offer(offerParents(listed)));
    draft.unprotected = PersonalData.in(choice.described());
    for (String warning : choice.warnings()) {
      session.show(Finding.note("objects", Finding.Level.WARNING, warning));
    }
    String count = Plural.of(choice.objects().size(), "object");
    String names = Lists.abridged(choice.objects(), MOST_NAMED);
    session.show(
        Finding.note("objects", Finding.Level.OK, count + " can be replicated: " + names + "."));
  }

  private void printSizes(List<OrgSurvey.Size> sizes) {
    session.say("");
    new Output<OrgSurvey.Size>()
        .column(text("Object"), OrgSurvey.Size::object)
        .column(number("Rows (about)"), OrgSurvey.Size::rows)
        .print(sizes.stream().limit(MOST_LISTED).toList(), session.terminal);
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
            ? session.questions.ask(
                "Objects to replicate", String.join(", ", OrgSurvey.suggestion(sizes)))
            : given.objects;
    session.draft.objects.clear();
    session.draft.objects.addAll(NameLists.split(list.replace(' ', ',')));
    return session.examine(org);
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
    if (!session.questions.confirm("Add " + parents + ", which their lookups need?", true)) {
      return choice;
    }
    session.say("Added " + parents + ".");
    session.draft.objects.addAll(choice.usualParents());
    return session.examine(org);
  }

  private OrgSurvey.Choice offerProtection(OrgSurvey.Choice choice) {
    List<PersonalData.Finding> findings = PersonalData.in(choice.described());
    if (findings.isEmpty()) {
      return choice;
    }
    session.say("");
    session.say("These fields are likely to hold personal data. Free text may hold more.");
    new Output<PersonalData.Finding>()
        .column(text("Rule"), PersonalData.Finding::rule)
        .column(text("Advice"), finding -> finding.hash() ? "hash" : "exclude")
        .column(
            wrapped("Fields"),
            finding -> finding.hash() ? Lists.abridged(finding.fields(), MOST_NAMED) : "")
        .print(findings, session.terminal);
    // A script says with --exclude and --hash what it wants protected.
    if (!session.questions.confirm("Protect them as advised?", session.questions.canAsk())) {
      session.say("They are copied as they are. The config lists them in a comment.");
      return choice;
    }
    findings.forEach(
        finding ->
            (finding.hash() ? session.draft.hash : session.draft.exclude).add(finding.rule()));
    return session.examine(org);
  }
}
