"""Learning from what moderators removed, after Moon et al. 2023."""
