name: falsetrail
description: Protect the contact details of a built site from scrapers, and verify the result.

inputs:
  path:
    description: The built site, or one file.
    required: true
  output:
    description: The folder for the protected copy. Deploy this one.
    required: true
  details:
    description: The true details, one CATEGORY=VALUE a line. Without them they are detected.
    default: ""
  level:
    description: invisible or reveal. Without it, the default of `falsetrail protect`.
    default: ""
  fields:
    description: contact, all, or a list of categories. Without it, the default.
    default: ""
  prompt:
    description: Whether to add the hidden prompt (true or false).
    default: "true"
  fail-on-leak:
    description: Whether to fail on any contact detail left, as in a PDF's text (true or false).
    default: "false"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install falsetrail
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/falsetrail"
        "$RUNNER_TEMP/falsetrail/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"

    # Inputs come through the environment, so the shell never reads them as code.
    - name: Protect and verify
      shell: bash
      env:
        SITE: ${{ inputs.path }}
        OUTPUT: ${{ inputs.output }}
        DETAILS: ${{ inputs.details }}
        LEVEL: ${{ inputs.level }}
        FIELDS: ${{ inputs.fields }}
        PROMPT: ${{ inputs.prompt }}
        FAIL_ON_LEAK: ${{ inputs.fail-on-leak }}
      run: |
        for flag in "$PROMPT" "$FAIL_ON_LEAK"; do
          if [[ $flag != true && $flag != false ]]; then
            echo "::error::The inputs prompt and fail-on-leak must be true or false."
            exit 2
          fi
        done
        known=(--model=none)
        while read -r detail; do
          detail=${detail%$'\r'}
          if [[ -n $detail ]]; then
            # The logs of a public repository are public too.
            echo "::add-mask::${detail#*=}"
            known+=("--detail=$detail")
          fi
        done <<< "$DETAILS"
        options=(-o "$OUTPUT")
        if [[ -n $LEVEL ]]; then options+=("--level=$LEVEL"); fi
        if [[ -n $FIELDS ]]; then options+=("--fields=$FIELDS"); fi
        if [[ $PROMPT == false ]]; then options+=(--no-prompt); fi
        falsetrail=$RUNNER_TEMP/falsetrail/bin/falsetrail
        "$falsetrail" protect "${known[@]}" "${options[@]}" -- "$SITE"
        if [[ $FAIL_ON_LEAK == true ]]; then
          "$falsetrail" audit "${known[@]}" --fail-on-leak -- "$OUTPUT"
        fi
