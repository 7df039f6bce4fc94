# For `--software-deployment-method conda`. ceil.post-deploy.sh adds the pinned packages.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python =3.11
  - pip
