// A plugin that keeps clang-tidy out of system headers. Version 19 runs every check on all their declarations and
// instantiations, which is most of its time, and then discards what it found there.
#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>
#include <vector>

namespace {

using clang::ast_matchers::MatchFinder;

class own_code_check : public clang::tidy::ClangTidyCheck {
public:
  using ClangTidyCheck::ClangTidyCheck;

  // Any matcher at all makes the finder call onStartOfTranslationUnit.
  void registerMatchers(MatchFinder* finder) override {
    finder_ = finder;
    finder->addMatcher(clang::ast_matchers::translationUnitDecl(), this);
  }

  // This one runs last, so checks of the unit as a whole, such as misc-no-recursion, still see all of it.
  void onStartOfTranslationUnit() override {
    finder_->addMatcher(clang::ast_matchers::translationUnitDecl().bind("unit"), this);
  }

  void check(const MatchFinder::MatchResult& match) override {
    const auto* unit = match.Nodes.getNodeAs<clang::TranslationUnitDecl>("unit");
    if (unit == nullptr) return;
    std::vector<clang::Decl*> own;
    for (clang::Decl* declaration : unit->decls())
      if (!match.SourceManager->isInSystemHeader(declaration->getLocation())) own.push_back(declaration);
    match.Context->setTraversalScope(own);
  }

private:
  MatchFinder* finder_ = nullptr;
};

struct own_code_module : clang::tidy::ClangTidyModule {
  void addCheckFactories(clang::tidy::ClangTidyCheckFactories& factories) override {
    factories.registerCheck<own_code_check>("tickfit-own-code");
  }
};

const clang::tidy::ClangTidyModuleRegistry::Add<own_code_module> registration("tickfit", "Skips system headers.");

}  // namespace
